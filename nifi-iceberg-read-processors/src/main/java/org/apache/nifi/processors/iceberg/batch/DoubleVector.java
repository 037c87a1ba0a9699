package org.apache.nifi.processors.iceberg.batch;

import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Doubles, and floats as the doubles that they widen to. */
public final class DoubleVector extends Vector {
    private final double[] values;

    public DoubleVector(Type type, int size, boolean @Nullable [] nulls, double[] values) {
        super(type, size, nulls);
        this.values = values;
    }

    public double[] values() {
        return values;
    }

    @Override
    Object value(int row) {
        if (type().typeId() == Type.TypeID.FLOAT) {
            return (float) values[row];
        }
        return values[row];
    }

    @Override
    public DoubleVector take(int[] rows, int count) {
        double[] taken = new double[count];
        for (int i = 0; i < count; i++) {
            taken[i] = values[rows[i]];
        }
        return new DoubleVector(type(), count, takeNulls(rows, count), taken);
    }

    @Override
    public long bytes() {
        return 8L * values.length + nullBytes();
    }
}
