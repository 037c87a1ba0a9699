package org.apache.nifi.processors.iceberg.sql.plan;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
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
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SupportsDistributedScanPlanning;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.plan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.sql.ScanReport;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Computes COUNT, MIN and MAX over a scan from the manifests, where those prove the result. */
final class StatisticsAnswer {
    /** Bounds of strings and binary may be cut short, and those of floats lack NaN and the sign of zero. */
    private static final Set<Type.TypeID> EXACT_BOUNDS = EnumSet.of(
            Type.TypeID.BOOLEAN,
            Type.TypeID.INTEGER,
            Type.TypeID.LONG,
            Type.TypeID.DECIMAL,
            Type.TypeID.DATE,
            Type.TypeID.TIME,
            Type.TypeID.TIMESTAMP,
            Type.TypeID.TIMESTAMP_NANO);

    private final SqlKind function;
    /** Null for the count of all rows. */
    private final Types.@Nullable NestedField field;

    private long count;
    private @Nullable Object bound;

    private StatisticsAnswer(SqlKind function, Types.@Nullable NestedField field) {
        this.function = function;
        this.field = field;
    }

    /**
     * The aggregate's one row, or null if the data must be read.
     *
     * @param mayNotMatch holds for at least the rows that the scan's condition rejects
     */
    static @Nullable List<@Nullable Object> of(
            Aggregate aggregate,
            List<ColumnPath> columns,
            ScanReport scan,
            Supplier<Expression> mayNotMatch,
            Cancellation cancellation) {
        List<StatisticsAnswer> answers = new ArrayList<>();
        for (AggregateCall call : aggregate.getAggCallList()) {
            StatisticsAnswer answer = of(call, columns, scan.table().schema());
            if (answer == null) {
                return null;
            }
            answers.add(answer);
        }
        OptionalLong rows = scan.metrics().exactRows();
        if (rows.isEmpty() || !allRowsMatch(scan, mayNotMatch.get(), cancellation)) {
            return null;
        }
        Set<Integer> ids = answers.stream()
                .flatMap(answer -> Stream.ofNullable(answer.field))
                .map(Types.NestedField::fieldId)
                .collect(Collectors.toSet());
        if (!ids.isEmpty()) {
            try (Source<FileSlice> files = SnapshotPlanner.files(scan.table(), scan.pruning(), ids, cancellation)) {
                for (FileSlice file = files.next(); file != null; file = files.next()) {
                    for (StatisticsAnswer answer : answers) {
                        if (!answer.add(file)) {
                            return null;
                        }
                    }
                }
            }
        }
        List<@Nullable Object> row = new ArrayList<>();
        answers.forEach(answer -> row.add(answer.result(rows.getAsLong())));
        return row;
    }

    private static @Nullable StatisticsAnswer of(AggregateCall call, List<ColumnPath> columns, Schema schema) {
        SqlKind function = call.getAggregation().getKind();
        boolean counts = function == SqlKind.COUNT && !call.isDistinct() && !call.isApproximate();
        if (call.hasFilter() || call.getArgList().size() > 1) {
            return null;
        }
        if (call.getArgList().isEmpty()) {
            return counts ? new StatisticsAnswer(function, null) : null;
        }
        ColumnPath path = columns.get(call.getArgList().getFirst());
        Types.NestedField field = path.field(schema.asStruct());
        boolean bounds = (function == SqlKind.MIN || function == SqlKind.MAX)
                && EXACT_BOUNDS.contains(field.type().typeId());
        // Writers disagree on how to count the fields of a NULL struct.
        boolean provable = path.positions().size() == 1
                && (bounds || (counts && field.type().isPrimitiveType()));
        return provable ? new StatisticsAnswer(function, counts && field.isRequired() ? null : field) : null;
    }

    /** Each file is tested against both predicates alone, so none is left only if no planned file has a rejected row. */
    private static boolean allRowsMatch(ScanReport scan, Expression mayNotMatch, Cancellation cancellation) {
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
                scan.table(), Expressions.and(scan.pruning(), mayNotMatch), Set.of(), cancellation)) {
            return files.next() == null;
        }
    }

    /** False if the file's statistics do not settle its share of the answer. */
    private boolean add(FileSlice slice) {
        DataFile file = slice.file();
        if (field == null || file.recordCount() == 0) {
            return true;
        }
        Long nulls = entry(file.nullValueCounts(), field);
        if (!slice.deletes().isEmpty()) {
            return false;
        }
        if (function == SqlKind.COUNT) {
            count += nulls == null ? 0 : file.recordCount() - nulls;
            return nulls != null && nulls >= 0 && Objects.equals(entry(file.valueCounts(), field), file.recordCount());
        }
        if (nulls != null && nulls == file.recordCount()) {
            return true;
        }
        ByteBuffer bytes = entry(function == SqlKind.MIN ? file.lowerBounds() : file.upperBounds(), field);
        // ORC rounds the bounds of timestamps.
        Object value = bytes == null || file.format() != FileFormat.PARQUET ? null : decode(field.type(), bytes);
        if (value == null) {
            return false;
        }
        int order = bound == null
                ? 0
                : Comparators.forType(field.type().asPrimitiveType()).compare(value, bound);
        if (function == SqlKind.MIN ? order <= 0 : order >= 0) {
            bound = value;
        }
        return true;
    }

    private static @Nullable Object decode(Type type, ByteBuffer bytes) {
        boolean readable =
                switch (type.typeId()) {
                    case BOOLEAN -> bytes.remaining() == 1;
                    case INTEGER, DATE -> bytes.remaining() == Integer.BYTES;
                    case LONG -> bytes.remaining() == Integer.BYTES || bytes.remaining() == Long.BYTES;
                    case DECIMAL -> bytes.hasRemaining();
                    // Four bytes are from before a date became a timestamp.
                    default -> bytes.remaining() == Long.BYTES;
                };
        return readable ? Conversions.fromByteBuffer(type, bytes) : null;
    }

    private @Nullable Object result(long rows) {
        if (function == SqlKind.COUNT) {
            return field == null ? rows : count;
        }
        return bound;
    }

    private static <T> @Nullable T entry(@Nullable Map<Integer, T> statistics, Types.NestedField field) {
        return statistics == null ? null : statistics.get(field.fieldId());
    }
}
