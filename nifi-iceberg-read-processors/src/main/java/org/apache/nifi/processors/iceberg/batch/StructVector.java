package org.apache.nifi.processors.iceberg.batch;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Structs: one vector for each field, all of this vector's size. Where the struct is NULL, every field is NULL. */
public final class StructVector extends Vector {
    private final List<Vector> fields;

    public StructVector(Types.StructType type, int size, boolean @Nullable [] nulls, List<Vector> fields) {
        super(type, size, nulls);
        this.fields = List.copyOf(fields);
    }

    public List<Vector> fields() {
        return fields;
    }

    @Override
    Object value(int row) {
        List<@Nullable Object> values = new ArrayList<>(fields.size());
        fields.forEach(field -> values.add(field.get(row)));
        return values;
    }

    @Override
    public StructVector take(int[] rows, int count) {
        List<Vector> taken =
                fields.stream().map(field -> field.take(rows, count)).toList();
        return new StructVector(type().asStructType(), count, takeNulls(rows, count), taken);
    }

    @Override
    public long bytes() {
        return nullBytes() + fields.stream().mapToLong(Vector::bytes).sum();
    }
}
