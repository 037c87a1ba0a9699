package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** The state of one aggregate function for many groups, which are numbered from zero. For one thread at a time. */
public interface Accumulator {
    /** Makes room for this many groups. */
    void grow(int groups);

    /** Adds each of the first {@code rows} rows of the arguments to its group. */
    void add(int[] groups, List<Vector> arguments, int rows);

    /**
     * Adds the groups {@code from} of an accumulator of the same function to the groups {@code into}, one after the
     * other. Where the function keeps only a state, the source may be this one.
     */
    void merge(Accumulator source, int[] from, int[] into, int count);

    /** The results of a range of groups. Nothing is added afterwards. */
    Vector results(int from, int to);
}
