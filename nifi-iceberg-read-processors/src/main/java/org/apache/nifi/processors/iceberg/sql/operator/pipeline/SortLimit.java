package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** The filter of a sort with a limit. Its bounds close in as it sees rows, so it stands right above a scan. */
public interface SortLimit extends KeyFilter {
    boolean descending();

    /** The same, where the key is another column. */
    SortLimit at(int column);

    /** Keeps its bounds, and forgets the rows that it has seen, as they will come again. */
    void restart();

    @Override
    default @Nullable Vector keys() {
        return null;
    }

    @Override
    default int[] matchesStrictly(Vector values) {
        throw new IllegalStateException("Nothing that combines rows stands between a scan and the limit of a sort");
    }
}
