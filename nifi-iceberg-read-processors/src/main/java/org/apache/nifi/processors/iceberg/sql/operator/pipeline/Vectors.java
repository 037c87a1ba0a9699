package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** Small operations on whole vectors and batches. */
public final class Vectors {
    private Vectors() {}

    /** A batch whose columns need no names. */
    public static Batch batch(List<Vector> columns, int size) {
        return new Batch(struct(columns.stream().map(Vector::type).toList()), columns, size);
    }

    public static Types.StructType struct(List<Type> types) {
        return Types.StructType.of(IntStream.range(0, types.size())
                .mapToObj(column -> Types.NestedField.optional(column, "_" + column, types.get(column)))
                .toList());
    }

    public static List<Type> types(Types.StructType struct) {
        return struct.fields().stream().map(Types.NestedField::type).toList();
    }

    public static <T> List<T> select(List<T> columns, List<Integer> positions) {
        List<T> selected = new ArrayList<>(positions.size());
        positions.forEach(position -> selected.add(columns.get(position)));
        return selected;
    }

    public static <T> List<T> join(List<? extends T> first, List<? extends T> second) {
        List<T> joined = new ArrayList<>(first);
        joined.addAll(second);
        return joined;
    }

    public static List<Vector> take(List<Vector> columns, int[] rows, int count) {
        List<Vector> taken = new ArrayList<>(columns.size());
        columns.forEach(column -> taken.add(column.take(rows, count)));
        return taken;
    }

    /** The given rows, which ascend, or null for none. */
    public static @Nullable Batch keep(Batch batch, int[] rows, int count) {
        if (count == 0) {
            return null;
        }
        return count == batch.size() ? batch : batch.take(rows, count);
    }

    /** The first row, many times. */
    public static Vector repeat(Vector value, int size) {
        return value.take(new int[size], size);
    }

    public static List<Vector> nulls(List<Type> types, int size) {
        return types.stream().map(type -> Vector.constant(type, null, size)).toList();
    }

    /** The first {@code count} of the values. */
    public static Vector ofInts(int[] values, int count) {
        long[] longs = new long[count];
        Arrays.setAll(longs, row -> values[row]);
        return new LongVector(Types.IntegerType.get(), count, null, longs);
    }

    public static int[] range(int from, int to) {
        int[] rows = new int[to - from];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = from + i;
        }
        return rows;
    }
}
