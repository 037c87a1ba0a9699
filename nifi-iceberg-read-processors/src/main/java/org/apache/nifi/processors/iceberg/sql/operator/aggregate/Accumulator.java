package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.List;
import java.util.function.BiConsumer;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.jspecify.annotations.Nullable;

/** The state of one aggregate function for many groups, which are numbered from zero. For one thread at a time. */
public interface Accumulator {
    /** Makes room for this many groups. */
    void grow(int groups);

    /** Adds each of the first {@code rows} rows of the arguments to its group. */
    void add(int[] groups, List<Vector> arguments, int rows);

    /** The same, for a function that is faster where the groups are few. */
    default void add(FewGroups rows, List<Vector> arguments) {
        add(rows.groups(), arguments, rows.groups().length);
    }

    /**
     * Adds the groups {@code from} of an accumulator of the same function to the groups {@code into}, one after the
     * other. Where the function keeps only a state, the source may be this one.
     */
    void merge(Accumulator source, int[] from, int[] into, int count);

    /** The results of a range of groups. Nothing is added afterwards. */
    Vector results(int from, int to);

    /** Adds to the groups what an accumulator of the same function gave out to be spilled, a row for each. */
    void restore(int[] groups, List<Vector> columns, int rows);

    /** One that holds a small state for each group. */
    interface Folding extends Accumulator {
        /** A row for each of the groups. */
        List<Vector> states(int[] groups);
    }

    /** One that holds a group's values. */
    interface Collecting extends Accumulator {
        /** Gives out all that it holds, a batch at a time with the group of each row. It is not used afterwards. */
        void export(BiConsumer<int[], List<Vector>> receiver);

        /**
         * The result of a single group whose exported rows do not fit the memory, or null if it needs them all at once.
         *
         * @param exported can be opened any number of times
         */
        @Nullable
        Vector resultOf(Part exported, long count, Workspace space);
    }
}
