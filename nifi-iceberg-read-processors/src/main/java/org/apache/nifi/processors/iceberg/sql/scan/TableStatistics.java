package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.ScanStatistics;
import org.apache.nifi.processors.iceberg.sql.plan.Selectivity;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/**
 * Estimates scans from the files that pruning leaves, their bounds and NULL counts, and the distinct counts in the table's Puffin
 * statistics. It reads manifests only for a query that has a join.
 */
public final class TableStatistics implements ScanStatistics {
    /** A table with more files is judged by these. */
    private static final int MOST_FILES = 1000;

    private static final int MOST_KEY_COLUMNS = 64;

    private final Map<List<String>, QueryTable> tables;
    private final QueryContext context;
    private final ExpressionCompiler compiler;
    private final Map<List<String>, Map<Integer, Double>> spans = new HashMap<>();
    private final Map<List<Object>, Double> rows = new HashMap<>();

    public TableStatistics(Map<List<String>, QueryTable> tables, QueryContext context) {
        this.tables = tables;
        this.context = context;
        this.compiler = new ExpressionCompiler(
                context.clock(), context.parameters(), context.read().cancellation());
    }

    /** Null where asking would cost a plan on the server, or the rows are not those of data files. */
    private @Nullable PinnedTable withManifests(IcebergScan scan) {
        return tables.get(scan.source().name()) instanceof DataTable table
                        && !SnapshotPlanner.isPlannedByServer(table.pinned())
                ? table.pinned()
                : null;
    }

    private long tableRows(IcebergScan scan) {
        return Objects.requireNonNull(tables.get(scan.source().name())).rows();
    }

    @Override
    public double rows(IcebergScan scan) {
        PinnedTable table = withManifests(scan);
        if (table == null || scan.condition().isAlwaysTrue()) {
            return tableRows(scan) * Selectivity.of(scan.condition());
        }
        return rows.computeIfAbsent(
                List.of(scan.source().name(), scan.condition()), unused -> matchingRows(table, scan));
    }

    private double matchingRows(PinnedTable table, IcebergScan scan) {
        Types.StructType columns = scan.source().columns();
        Set<Integer> ids = ColumnPath.readBy(List.of(scan.condition())).stream()
                .map(path -> path.field(columns).fieldId())
                .filter(id -> id < PrunedColumn.FIRST_ADDED_ID)
                .collect(Collectors.toSet());
        ToDoubleFunction<DataFile> selectivity =
                new FileSelectivity(columns, compiler, column -> puffinDistinct(table, column)).of(scan.condition());
        double[] matchingAndAll = new double[2];
        boolean sawAll = forEachFile(
                table,
                new PruningTranslator(
                                new Schema(columns.fields()),
                                compiler,
                                context.clock().zone())
                        .mayMatch(scan.condition()),
                ids,
                file -> {
                    matchingAndAll[0] += file.recordCount() * selectivity.applyAsDouble(file);
                    matchingAndAll[1] += file.recordCount();
                });
        return sawAll ? matchingAndAll[0] : matchingAndAll[0] / Math.max(1, matchingAndAll[1]) * tableRows(scan);
    }

    /** Returns false if there were too many. */
    private boolean forEachFile(
            PinnedTable table, Expression pruning, Set<Integer> statistics, Consumer<DataFile> action) {
        try (Source<FileSlice> files =
                SnapshotPlanner.files(table, pruning, statistics, context.read().resources())) {
            for (int count = 0; count < MOST_FILES; count++) {
                FileSlice slice = files.next();
                if (slice == null) {
                    return true;
                }
                action.accept(slice.file());
            }
            return false;
        }
    }

    @Override
    public double distinctValues(IcebergScan scan, ColumnPath path) {
        PinnedTable table = withManifests(scan);
        if (table == null) {
            return tableRows(scan);
        }
        Types.NestedField column = path.field(scan.source().columns());
        double span = isKey(column)
                ? spans.computeIfAbsent(scan.source().name(), unused -> spansOf(table))
                        .getOrDefault(column.fieldId(), Double.POSITIVE_INFINITY)
                : Double.POSITIVE_INFINITY;
        return Math.min(tableRows(scan), Math.min(span, puffinDistinct(table, column)));
    }

    private static boolean isKey(Types.NestedField column) {
        return switch (column.type().typeId()) {
            case INTEGER, LONG, DATE -> true;
            default -> false;
        };
    }

    /** How many values lie between the bounds of each column of integers, where every file has them. */
    private Map<Integer, Double> spansOf(PinnedTable table) {
        List<Types.NestedField> keys = table.schema().columns().stream()
                .filter(TableStatistics::isKey)
                .limit(MOST_KEY_COLUMNS)
                .toList();
        Map<Integer, DoubleSummaryStatistics> bounds = new HashMap<>();
        keys.forEach(key -> bounds.put(key.fieldId(), new DoubleSummaryStatistics()));
        boolean sawAll = forEachFile(table, Expressions.alwaysTrue(), Set.copyOf(bounds.keySet()), file -> {
            for (Types.NestedField key : keys) {
                FileSelectivity.Span span = FileSelectivity.Span.of(file, key);
                DoubleSummaryStatistics ends = bounds.get(key.fieldId());
                if (span != null && ends != null) {
                    ends.accept(span.lower());
                    ends.accept(span.upper());
                } else if (Objects.requireNonNullElse(FileStatistics.nullCount(file, key), 0L) < file.recordCount()) {
                    bounds.remove(key.fieldId());
                }
            }
        });
        return sawAll
                ? bounds.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                ends -> Math.max(
                                        1,
                                        ends.getValue().getMax()
                                                - ends.getValue().getMin())))
                : Map.of();
    }

    /** From the newest statistics that have the column, even if commits have followed them. */
    private static double puffinDistinct(PinnedTable table, Types.NestedField column) {
        return table.table().statisticsFiles().stream()
                .flatMap(file -> file.blobMetadata().stream())
                .filter(blob -> blob.fields().equals(List.of(column.fieldId()))
                        && blob.properties().getOrDefault("ndv", "").matches("\\d{1,18}"))
                .max(Comparator.comparingLong(BlobMetadata::sourceSnapshotSequenceNumber))
                .map(blob -> Double.valueOf(blob.properties().get("ndv")))
                .orElse(Double.POSITIVE_INFINITY);
    }
}
