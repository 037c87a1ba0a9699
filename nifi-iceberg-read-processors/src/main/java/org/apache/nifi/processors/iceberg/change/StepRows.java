package org.apache.nifi.processors.iceberg.change;

import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.plan.scan.StepPlanner;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** One step's plan, with the readers of its splits. */
public final class StepRows implements AutoCloseable {
    private static final long SPLIT_BYTES = 8L << 20;

    private final ScanPlan plan;
    private final SliceReader slices;
    private final SplitReader reader;

    /** @param pruning skips files, whether or not there is a filter to test the rows */
    public StepRows(
            Table table,
            ReadSpec spec,
            Types.StructType columns,
            @Nullable RowFilter filter,
            Expression pruning,
            ReadOptions options) {
        plan = StepPlanner.plan(table, spec, pruning, SPLIT_BYTES, options.resources());
        try {
            slices = new SliceReader(
                    new PinnedTable(table, spec.step().to(table), StepColumns.schema(table, spec.step())),
                    plan.io(),
                    options);
            reader = new SplitReader(table, spec, columns, filter, slices, options.resources());
        } catch (RuntimeException failure) {
            plan.close();
            throw failure;
        }
    }

    public Source<Split> splits() {
        return reader.prefetching(plan.splits());
    }

    public Source<Batch> open(Split split) {
        return reader.open(split);
    }

    @Override
    public void close() {
        try (plan;
                slices) {
            reader.close();
        }
    }
}
