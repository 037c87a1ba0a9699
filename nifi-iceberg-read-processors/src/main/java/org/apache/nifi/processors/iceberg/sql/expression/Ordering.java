package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** The order of SQL's values. NaN is greatest, the two zeros are equal, and strings go by code point. */
public final class Ordering {
    private Ordering() {}

    /** A long that orders as the double does. */
    public static long key(double value) {
        long bits = Double.doubleToLongBits(value + 0.0);
        return bits ^ ((bits >> 63) >>> 1);
    }

    /** Compares a row of one vector with a row of the other. Neither is NULL. Exact numbers may differ in scale. For one thread. */
    public static IntBinaryOperator between(Vector left, Vector right) {
        return switch (left) {
            case BooleanVector first -> {
                boolean[] second = ((BooleanVector) right).values();
                yield (i, j) -> Boolean.compare(first.values()[i], second[j]);
            }
            case LongVector first
            when right instanceof LongVector second && haveOneScale(left, right) ->
                (i, j) -> Long.compare(first.values()[i], second.values()[j]);
            case DoubleVector first -> {
                double[] second = ((DoubleVector) right).values();
                yield (i, j) -> Long.compare(key(first.values()[i]), key(second[j]));
            }
            case BytesVector first -> {
                BytesVector second = (BytesVector) right;
                yield (i, j) -> Arrays.compareUnsigned(
                        first.data(), first.start(i), first.end(i), second.data(), second.start(j), second.end(j));
            }
            case StructVector first -> betweenStructs(first, (StructVector) right);
            case ListVector first -> betweenLists(first, (ListVector) right);
            default -> WideNumbers.order(left, right);
        };
    }

    public static boolean haveOneScale(Vector left, Vector right) {
        return ExactNumbers.scale(left.type()) == ExactNumbers.scale(right.type());
    }

    /** As {@link #between}, but NULL is a value too, and the greatest. */
    public static IntBinaryOperator withNulls(Vector left, Vector right) {
        IntBinaryOperator values = between(left, right);
        return (i, j) -> left.isNull(i) || right.isNull(j)
                ? Boolean.compare(left.isNull(i), right.isNull(j))
                : values.applyAsInt(i, j);
    }

    public static boolean exists(Type type) {
        return switch (type.typeId()) {
            case MAP, VARIANT, GEOMETRY, GEOGRAPHY -> false;
            case STRUCT, LIST -> type.asNestedType().fields().stream().allMatch(field -> exists(field.type()));
            default -> true;
        };
    }

    private static IntBinaryOperator betweenStructs(StructVector left, StructVector right) {
        List<IntBinaryOperator> fields = IntStream.range(0, left.fields().size())
                .mapToObj(field ->
                        withNulls(left.fields().get(field), right.fields().get(field)))
                .toList();
        return (i, j) -> {
            int order = 0;
            for (int field = 0; order == 0 && field < fields.size(); field++) {
                order = fields.get(field).applyAsInt(i, j);
            }
            return order;
        };
    }

    private static IntBinaryOperator betweenLists(ListVector left, ListVector right) {
        IntBinaryOperator elements = withNulls(left.elements(), right.elements());
        return (i, j) -> {
            int leftSize = left.offsets()[i + 1] - left.offsets()[i];
            int rightSize = right.offsets()[j + 1] - right.offsets()[j];
            int order = 0;
            for (int element = 0; order == 0 && element < Math.min(leftSize, rightSize); element++) {
                order = elements.applyAsInt(left.offsets()[i] + element, right.offsets()[j] + element);
            }
            return order == 0 ? Integer.compare(leftSize, rightSize) : order;
        };
    }
}
