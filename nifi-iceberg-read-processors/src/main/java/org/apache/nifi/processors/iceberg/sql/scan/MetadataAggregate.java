package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SupportsDistributedScanPlanning;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Computes COUNT over a scan from the manifests, where those prove the result, and MIN and MAX with their help. */
public final class MetadataAggregate {

    /** Null for the count of all rows. */
    private final Types.@Nullable NestedField field;

    private long count;
    private final @Nullable ExtremeValue extreme;

    private MetadataAggregate(SqlKind function, Types.@Nullable NestedField field) {
        this.field = field;
        this.extreme =
                function == SqlKind.COUNT || field == null ? null : new ExtremeValue(field, function == SqlKind.MAX);
    }

    /**
     * The aggregate's one row, or null if the data must be read.
     *
     * @param mayNotMatch holds for at least the rows that the scan's condition rejects
     */
    public static @Nullable List<@Nullable Object> of(
            Aggregate aggregate,
            List<ColumnPath> columns,
            DataScan data,
            Supplier<Expression> mayNotMatch,
            Resources resources) {
        ScanReport scan = data.report();
        List<MetadataAggregate> answers = new ArrayList<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            MetadataAggregate answer = of(call, columns, data.schema());
            if (answer == null) {
                return null;
            }
            answers.add(answer);
        }
        OptionalLong rows = scan.metrics().exactRows();
        if (rows.isEmpty() || !allRowsMatch(scan, mayNotMatch.get(), resources)) {
            return null;
        }
        Set<Integer> ids = answers.stream()
                .flatMap(answer -> Stream.ofNullable(answer.field))
                .map(Types.NestedField::fieldId)
                .collect(Collectors.toSet());
        if (!ids.isEmpty()) {
            try (Source<FileSlice> files = SnapshotPlanner.files(scan.table(), scan.pruning(), ids, resources)) {
                for (FileSlice file = files.next(); file != null; file = files.next()) {
                    for (MetadataAggregate answer : answers) {
                        if (!answer.add(file)) {
                            return null;
                        }
                    }
                }
            }
        }
        if (!answers.stream().allMatch(answer -> answer.extreme == null || answer.extreme.settle(data))) {
            return null;
        }
        List<@Nullable Object> row = new ArrayList<>();
        answers.forEach(answer -> row.add(answer.result(rows.getAsLong())));
        return row;
    }

    private static @Nullable MetadataAggregate of(AggregateCall call, List<ColumnPath> columns, Schema schema) {
        SqlKind function = call.getAggregation().getKind();
        boolean counts = function == SqlKind.COUNT && !call.isDistinct() && !call.isApproximate();
        if (call.hasFilter() || call.getArgList().size() > 1) {
            return null;
        }
        if (call.getArgList().isEmpty()) {
            return counts ? new MetadataAggregate(function, null) : null;
        }
        ColumnPath path = columns.get(call.getArgList().getFirst());
        Types.NestedField field = path.field(schema.asStruct());
        boolean bounds = (function == SqlKind.MIN || function == SqlKind.MAX)
                && ExtremeValue.TYPES.contains(field.type().typeId());
        // Writers disagree on how to count the fields of a NULL struct.
        boolean provable = field.fieldId() < PrunedColumn.FIRST_ADDED_ID
                && path.positions().size() == 1
                && (bounds || (counts && field.type().isPrimitiveType()));
        return provable ? new MetadataAggregate(function, counts && field.isRequired() ? null : field) : null;
    }

    /** Each file is tested against both predicates alone, so none is left only if no planned file has a rejected row. */
    private static boolean allRowsMatch(ScanReport scan, Expression mayNotMatch, Resources resources) {
        if (mayNotMatch.op() == Expression.Operation.FALSE || scan.metrics().resultDataFiles() == 0) {
            return true;
        }
        // A catalog that plans scans might notice that no row can meet both.
        boolean plannedByCatalog = scan.table().table() instanceof SupportsDistributedScanPlanning remote
                && !remote.allowDistributedPlanning();
        if (plannedByCatalog || mayNotMatch.op() == Expression.Operation.TRUE) {
            return false;
        }
        try (Source<FileSlice> files = SnapshotPlanner.files(
                scan.table(), Expressions.and(scan.pruning(), mayNotMatch), Set.of(), resources)) {
            return files.next() == null;
        }
    }

    /** False if the file's statistics do not settle its share of the answer. */
    private boolean add(FileSlice slice) {
        DataFile file = slice.file();
        if (field == null) {
            return true;
        }
        if (!slice.deletes().isEmpty()) {
            return false;
        }
        if (extreme != null) {
            return extreme.add(slice);
        }
        Long nulls = FileStatistics.nullCount(file, field);
        count += nulls == null ? 0 : file.recordCount() - nulls;
        return nulls != null
                && Objects.equals(FileStatistics.entry(file.valueCounts(), field.fieldId()), file.recordCount());
    }

    private @Nullable Object result(long rows) {
        if (extreme != null) {
            return extreme.value();
        }
        return field == null ? rows : count;
    }
}
