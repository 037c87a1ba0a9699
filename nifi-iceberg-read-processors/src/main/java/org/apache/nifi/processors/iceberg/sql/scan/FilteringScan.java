package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.plan.scan.ScanMetrics;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** A scan that tests each row of its parts, and has no plan of files. */
record FilteringScan(
        @Nullable PinnedTable table, Supplier<Source<Part>> rows, PathProjection columns, ScanFilter filter)
        implements OpenScan {
    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Operator.eachBatch(rows.get(), batch -> filter.select(batch, columns));
    }

    @Override
    public @Nullable ScanReport report() {
        return table == null
                ? null
                : new ScanReport(
                        table,
                        Expressions.alwaysTrue(),
                        columns.read(),
                        new ScanMetrics(0, 0, 0, 0, OptionalLong.empty()));
    }

    @Override
    public void close() {}
}
