package org.apache.nifi.processors.iceberg.batch;

import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Booleans, and the type {@code unknown}, whose rows are all NULL. */
public final class BooleanVector extends Vector {
    private final boolean[] values;

    public BooleanVector(Type type, int size, boolean @Nullable [] nulls, boolean[] values) {
        super(type, size, nulls);
        this.values = values;
    }

    public boolean[] values() {
        return values;
    }

    @Override
    Object value(int row) {
        return values[row];
    }

    @Override
    public BooleanVector take(int[] rows, int count) {
        boolean[] taken = new boolean[count];
        for (int i = 0; i < count; i++) {
            taken[i] = values[rows[i]];
        }
        return new BooleanVector(type(), count, takeNulls(rows, count), taken);
    }

    @Override
    public long bytes() {
        return values.length + nullBytes();
    }
}
