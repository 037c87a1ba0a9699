package org.apache.nifi.processors.iceberg.read.parquet;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.filter.FileStatistics;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.filter.ValueRange;
import org.apache.nifi.processors.iceberg.read.column.ValueConversions;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredType;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Rules out row groups and pages by their statistics. Iceberg's evaluator is shown only statistics that are certain, and takes a
 * column without any, such as one that the file lacks, for one that may match.
 */
final class RowGroupPruner {
    /** Writers disagree about NaN and -0.0 in bounds, and Iceberg orders UUIDs differently from Parquet. */
    private static final Set<Type.TypeID> SAFELY_ORDERED = EnumSet.of(
            Type.TypeID.BOOLEAN,
            Type.TypeID.INTEGER,
            Type.TypeID.LONG,
            Type.TypeID.DECIMAL,
            Type.TypeID.DATE,
            Type.TypeID.TIME,
            Type.TypeID.TIMESTAMP,
            Type.TypeID.TIMESTAMP_NANO,
            Type.TypeID.STRING);

    private final Expression condition;
    private final @Nullable InclusiveMetricsEvaluator evaluator;
    private final Map<Types.NestedField, StoredField<ParquetNode>> columns = new HashMap<>();

    /** Some rows of one column. */
    record Rows(long count, @Nullable Statistics<?> statistics) {}

    RowGroupPruner(@Nullable RowFilter filter, StoredField<ParquetNode> projection) {
        condition = filter == null ? Expressions.alwaysTrue() : filter.boundPruning();
        evaluator = filter == null || condition.op() == Expression.Operation.TRUE
                ? null
                : new InclusiveMetricsEvaluator(new Schema(filter.input().fields()), filter.pruning(), true);
        if (filter != null && evaluator != null) {
            collect(filter.input(), projection);
        }
    }

    boolean prunes() {
        return evaluator != null;
    }

    /** Bound, and without NOT. */
    Expression condition() {
        return condition;
    }

    /** Those of the filter's fields that the file has. */
    Map<Types.NestedField, StoredField<ParquetNode>> columns() {
        return columns;
    }

    private void collect(Types.StructType wanted, StoredField<ParquetNode> struct) {
        for (Types.NestedField field : wanted.fields()) {
            int index = struct.indexOf(field.fieldId());
            StoredField<ParquetNode> stored =
                    index < 0 ? null : struct.children().get(index);
            if (stored != null
                    && stored.shape() == StoredField.Shape.VALUE
                    && field.type().isPrimitiveType()) {
                columns.put(field, stored);
            } else if (stored != null && field.type().isStructType()) {
                collect(field.type().asStructType(), stored);
            }
        }
    }

    boolean mayMatch(RowGroup group) {
        return mayMatch(leaf -> new Rows(group.rowCount(), group.chunk(leaf).getStatistics()));
    }

    /** @param around for each column, rows that include those in question */
    boolean mayMatch(Function<ParquetNode, Rows> around) {
        if (evaluator == null) {
            return true;
        }
        Map<Integer, Long> valueCounts = new HashMap<>();
        Map<Integer, Long> nullCounts = new HashMap<>();
        Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
        Map<Integer, ByteBuffer> upperBounds = new HashMap<>();
        columns.forEach((field, stored) -> {
            Rows rows = around.apply(stored.source());
            Statistics<?> statistics = rows.statistics();
            // Bounds contradict a count that leaves room for no value.
            if (statistics != null
                    && statistics.isNumNullsSet()
                    && statistics.getNumNulls() <= rows.count() - (statistics.hasNonNullValue() ? 1 : 0)) {
                valueCounts.put(field.fieldId(), rows.count());
                nullCounts.put(field.fieldId(), statistics.getNumNulls());
            }
            if (statistics != null
                    && statistics.hasNonNullValue()
                    && SAFELY_ORDERED.contains(field.type().typeId())) {
                ByteBuffer lower = bound(statistics.genericGetMin(), stored.valueType(), field.type());
                ByteBuffer upper = bound(statistics.genericGetMax(), stored.valueType(), field.type());
                if (lower != null && upper != null && ValueRange.asStated(field.type(), lower, upper) != null) {
                    lowerBounds.put(field.fieldId(), lower);
                    upperBounds.put(field.fieldId(), upper);
                }
            }
        });
        return evaluator.eval(
                FileStatistics.of(new Metrics(1L, null, valueCounts, nullCounts, null, lowerBounds, upperBounds)));
    }

    /** A bound goes through the same conversion as the values, each of which keeps their order. */
    private static @Nullable ByteBuffer bound(Object value, StoredType stored, Type wanted) {
        UnaryOperator<Vector> conversion = ValueConversions.between(stored, wanted);
        if (conversion == null
                || stored.meaning() == StoredType.Meaning.INT96
                || stored.meaning() == StoredType.Meaning.ALWAYS_NULL) {
            return null;
        }
        Object raw = value instanceof Binary binary ? binary.getBytes() : value;
        try {
            Object converted = conversion
                    .apply(Vector.constant(stored.vectorType(), raw, 1))
                    .get(0);
            // A bound that was cut within a character is not text.
            if (converted instanceof String text
                    && !Arrays.equals(text.getBytes(StandardCharsets.UTF_8), (byte[]) raw)) {
                return null;
            }
            return Conversions.toByteBuffer(wanted, converted);
        } catch (ArithmeticException | IllegalArgumentException outOfRange) {
            return null;
        }
    }
}
