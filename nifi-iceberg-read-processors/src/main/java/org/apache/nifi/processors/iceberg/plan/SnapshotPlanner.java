package org.apache.nifi.processors.iceberg.plan;

import org.apache.iceberg.expressions.Expression;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Plans the live rows of one snapshot, as {@link RowSplit}s. */
public final class SnapshotPlanner {
    private SnapshotPlanner() {}

    /** Large files are cut, and small ones packed, to about {@code splitBytes}. */
    public static ScanPlan plan(PinnedTable table, Expression pruning, long splitBytes, Cancellation cancellation) {
        throw new UnsupportedOperationException();
    }
}
