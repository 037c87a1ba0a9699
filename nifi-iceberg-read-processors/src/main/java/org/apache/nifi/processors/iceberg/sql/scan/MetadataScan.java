package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.List;
import java.util.OptionalLong;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.plan.scan.ScanMetrics;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;

/** A scan of a metadata table, which opens no data file. */
public record MetadataScan(
        PinnedTable pinned, MetadataTable table, PathProjection columns, ScanFilter filter, Cancellation cancellation)
        implements OpenScan {

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Source.of(List.<Part>of(() -> table.rows(cancellation).map(batch -> filter.select(batch, columns))));
    }

    @Override
    public ScanReport report() {
        return new ScanReport(
                pinned, Expressions.alwaysTrue(), columns.read(), new ScanMetrics(0, 0, 0, 0, OptionalLong.empty()));
    }

    @Override
    public void close() {}
}
