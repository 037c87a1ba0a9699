package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.RowPositions;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.SortLimit;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** A scan of a table's data files, which is planned when it is made. */
public final class DataScan implements OpenScan {
    /** Small enough that the row groups of a few large files spread over all threads. */
    private static final long SPLIT_BYTES = 8 << 20;

    private static final int SLICES_PER_THREAD = 4;
    private static final int MOST_PIECES = 8;

    /** A piece of so many values is worth a thread that would be idle. */
    private static final long LEAST_PIECE_VALUES = 1 << 18;

    /** Beyond one for each thread, pieces of so many rows even out a filter that keeps only a stretch of the file. */
    private static final long USUAL_PIECE_ROWS = 1 << 18;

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
        if (filters.getFirst() instanceof SortLimit limit) {
            rehearse(limit, keyed);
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

    /** Reads the sort's key in the file whose bounds promise most, so that the limit rules out the others wherever they come. */
    private void rehearse(SortLimit limit, ScanFilter keyed) {
        Types.NestedField key = paths.get(limit.column()).field(schema.asStruct());
        if (ExtremeValue.TYPES.contains(key.type().typeId())
                && PrunedColumn.of(schema, key) != null
                && !SnapshotPlanner.isPlannedByServer(table)) {
            ExtremeValue best = new ExtremeValue(key, limit.descending());
            Sources.forEach(
                    SnapshotPlanner.files(
                            table,
                            filter.pruning(),
                            Set.of(key.fieldId()),
                            context.read().resources()),
                    best::add);
            FileSlice file = best.candidate();
            if (file != null) {
                Sources.forEach(reader.open(file, Types.StructType.of(), keyed), rows -> {});
                limit.restart();
            }
        }
    }

    /** One column of one of the plan's files, without the filter. */
    Source<Batch> column(FileSlice file, Types.NestedField field) {
        return reader.open(file, Types.StructType.of(field), null);
    }

    private Source<Part> parts(ScanPlan files, ScanFilter rows) {
        Source<FileSlice> slices = files.splits().flatMap(split -> Source.of(((RowSplit) split).slices()));
        RowFilter test = rows.keepsAll() ? null : rows;
        // With few slices, the last would leave the other threads idle.
        int threads = context.read().workers().threads();
        boolean cuts = threads > 1 && files.metrics().splits() < SLICES_PER_THREAD * threads && !isLookUp(files, rows);
        return reader.prefetching(slices, List::of, columns.read(), test)
                .flatMap(slice -> Source.of((cuts ? piecesOf(slice, threads) : List.of(RowPositions.ALL))
                        .stream()
                                .<Part>map(piece -> () -> (piece.equals(RowPositions.ALL)
                                                ? reader.open(slice, columns.read(), test)
                                                : reader.open(slice, piece, columns.read(), test))
                                        .map(columns::flatten))
                                .toList()));
    }

    /** An equality that rules out files of a table without partitions is on the column of its order, and finds a page or two. */
    private boolean isLookUp(ScanPlan files, ScanFilter rows) {
        return rows.pruning().op() == Expression.Operation.EQ
                && files.metrics().skippedDataFiles() > 0
                && table.table().spec().isUnpartitioned();
    }

    /** Cuts by rows, since a slice may be one row group. Without a page index a piece reads past the pages before it, which is cheap on a local disk only. */
    private List<RowPositions> piecesOf(FileSlice slice, int threads) {
        DataFile file = slice.file();
        double rowsPerByte = (double) file.recordCount() / Math.max(1, file.fileSizeInBytes());
        long first = (long) (slice.start() * rowsPerByte);
        long rows = (long) (slice.bytes() * rowsPerByte);
        long values = rows * (paths.size() + filter.input().fields().size() + 1);
        long wanted = Math.max(Math.min(threads, values / LEAST_PIECE_VALUES), rows / USUAL_PIECE_ROWS);
        int count = file.format() == FileFormat.PARQUET && !FileBytes.isRemote(file.location())
                ? Math.clamp(Math.min(wanted, rows), 1, MOST_PIECES)
                : 1;
        return IntStream.range(0, count)
                .mapToObj(piece -> new RowPositions(
                        piece == 0 ? 0 : first + rows * piece / count,
                        piece == count - 1 ? Long.MAX_VALUE : first + rows * (piece + 1) / count))
                .toList();
    }

    @Override
    public void close() {
        try (plan) {
            reader.close();
        }
    }
}
