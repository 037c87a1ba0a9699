package org.apache.nifi.processors.iceberg.plan;

import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Plans the rows or the changes of one {@link Step}. All splits that give deletes come before any that gives inserts. */
public final class StepPlanner {
    private StepPlanner() {}

    public static ScanPlan plan(
            Table table, ReadSpec spec, Expression pruning, long splitBytes, Cancellation cancellation) {
        throw new UnsupportedOperationException();
    }
}
