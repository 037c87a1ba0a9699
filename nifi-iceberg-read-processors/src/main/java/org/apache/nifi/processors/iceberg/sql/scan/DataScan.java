package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** A scan of a table's data files, which is planned when it is made. */
public final class DataScan implements OpenScan {
    /** Small enough that the row groups of a few large files spread over all threads. */
    private static final long SPLIT_BYTES = 8 << 20;

    private final PinnedTable table;
    private final Schema schema;
    private final List<ColumnPath> paths;
    private final PathProjection columns;
    private final ScanFilter filter;
    private final QueryContext context;
    private final ScanPlan plan;
    private final SliceReader reader;

    DataScan(DataTable source, List<ColumnPath> paths, ScanFilter filter, QueryContext context) {
        this.table = source.pinned();
        this.schema = source.schema();
        this.paths = paths;
        this.columns = new PathProjection(schema.asStruct(), paths);
        this.filter = filter;
        this.context = context;
        this.plan = plan(filter);
        this.reader = new SliceReader(table, plan.io(), context.read());
    }

    /** With any metadata columns. */
    public Schema schema() {
        return schema;
    }

    private ScanPlan plan(ScanFilter by) {
        return SnapshotPlanner.plan(
                table, by.pruning(), SPLIT_BYTES, context.read().resources());
    }

    @Override
    public ScanReport report() {
        Set<Integer> read = new HashSet<>(TypeUtil.getProjectedIds(columns.read()));
        read.addAll(TypeUtil.getProjectedIds(filter.input()));
        Types.StructType both = TypeUtil.project(schema.asStruct(), read);
        return new ScanReport(table, filter.pruning(), both, plan.metrics());
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        if (filters.isEmpty() || !context.pushdown()) {
            return parts(plan, filter);
        }
        ScanFilter keyed = filter.withKeys(filters, paths);
        if (plan.metrics().resultDataFiles() <= context.read().workers().threads()) {
            return parts(plan, keyed);
        }
        // The manifests rule out files far more cheaply than the files' own footers do.
        ScanPlan narrowed = plan(keyed);
        Source<Part> parts = parts(narrowed, keyed);
        return new Source<>() {
            @Override
            public @Nullable Part next() {
                return parts.next();
            }

            @Override
            public void close() {
                try (narrowed) {
                    parts.close();
                }
            }
        };
    }

    /** One column of one of the plan's files, without the filter. */
    Source<Batch> column(FileSlice file, Types.NestedField field) {
        return reader.open(file, Types.StructType.of(field), null);
    }

    private Source<Part> parts(ScanPlan files, ScanFilter rows) {
        Source<FileSlice> slices = files.splits().flatMap(split -> Source.of(((RowSplit) split).slices()));
        RowFilter test = rows.keepsAll() ? null : rows;
        return reader.prefetching(slices, List::of, columns.read(), test)
                .map(slice -> () -> reader.open(slice, columns.read(), test).map(columns::flatten));
    }

    @Override
    public void close() {
        try (plan) {
            reader.close();
        }
    }
}
