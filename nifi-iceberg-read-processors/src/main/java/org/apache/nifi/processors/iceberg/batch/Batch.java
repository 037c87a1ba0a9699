package org.apache.nifi.processors.iceberg.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Rows as columns: one vector for each field of the type. It may have no column. Streams carry no empty batch. */
public record Batch(Types.StructType type, List<Vector> columns, int size) implements Rows {
    /** The rows that a producer aims for. It gives fewer when they are large. */
    public static final int PREFERRED_ROWS = 4096;

    private static final int FEW_ROWS = PREFERRED_ROWS / 8;
    private static final int FEW_BYTES = 1 << 20;

    public Batch {
        columns = List.copyOf(columns);
    }

    public Vector column(int position) {
        return columns.get(position);
    }

    /** The first {@code count} of the given rows, in their order. */
    public Batch take(int[] rows, int count) {
        return new Batch(
                type, columns.stream().map(column -> column.take(rows, count)).toList(), count);
    }

    /** The same rows, for holding on to. A few rows are copied, since they may keep whole pages and dictionaries alive. */
    public Batch detached() {
        if (size >= FEW_ROWS || bytes() > FEW_BYTES) {
            return this;
        }
        BatchBuilder copy = new BatchBuilder(type, size);
        for (int row = 0; row < size; row++) {
            copy.append(this, row);
        }
        return copy.build();
    }

    public Batch slice(int from, int to) {
        return from == 0 && to == size ? this : take(IntStream.range(from, to).toArray(), to - from);
    }

    /** The fields of {@code wanted}, found by field id at every depth, in its order and under its names. */
    public Batch project(Types.StructType wanted) {
        return wanted.equals(type) ? this : new Batch(wanted, project(type, columns, wanted), size);
    }

    private static List<Vector> project(Types.StructType present, List<Vector> vectors, Types.StructType wanted) {
        List<Vector> projected = new ArrayList<>();
        for (Types.NestedField field : wanted.fields()) {
            Types.NestedField found = present.field(field.fieldId());
            if (found == null) {
                throw new IllegalArgumentException("The batch has no field " + field);
            }
            projected.add(project(vectors.get(present.fields().indexOf(found)), field.type()));
        }
        return projected;
    }

    private static Vector project(Vector vector, Type wanted) {
        if (wanted.equals(vector.type())) {
            return vector;
        }
        return switch (vector) {
            case StructVector struct ->
                new StructVector(
                        wanted.asStructType(),
                        struct.size(),
                        struct.nulls(),
                        project(struct.type().asStructType(), struct.fields(), wanted.asStructType()));
            case ListVector list ->
                new ListVector(
                        wanted.asListType(),
                        list.size(),
                        list.nulls(),
                        list.offsets(),
                        project(list.elements(), wanted.asListType().elementType()));
            case MapVector map ->
                new MapVector(
                        wanted.asMapType(),
                        map.size(),
                        map.nulls(),
                        map.offsets(),
                        map.keys(),
                        project(map.values(), wanted.asMapType().valueType()));
            default -> throw new IllegalArgumentException("Cannot project " + vector.type() + " as " + wanted);
        };
    }

    /** The same values under other names and field ids, at every depth. */
    public Batch relabel(Types.StructType other) {
        return new Batch(other, relabel(columns, other), size);
    }

    private static List<Vector> relabel(List<Vector> vectors, Types.StructType type) {
        return IntStream.range(0, vectors.size())
                .mapToObj(position -> relabel(
                        vectors.get(position), type.fields().get(position).type()))
                .toList();
    }

    public static Vector relabel(Vector vector, Type type) {
        return switch (vector) {
            case StructVector struct ->
                new StructVector(
                        type.asStructType(),
                        struct.size(),
                        struct.nulls(),
                        relabel(struct.fields(), type.asStructType()));
            case ListVector list ->
                new ListVector(
                        type.asListType(),
                        list.size(),
                        list.nulls(),
                        list.offsets(),
                        relabel(list.elements(), type.asListType().elementType()));
            case MapVector map ->
                new MapVector(
                        type.asMapType(),
                        map.size(),
                        map.nulls(),
                        map.offsets(),
                        relabel(map.keys(), type.asMapType().keyType()),
                        relabel(map.values(), type.asMapType().valueType()));
            default -> vector;
        };
    }

    @Override
    public long bytes() {
        return columns.stream().mapToLong(Vector::bytes).sum();
    }
}
