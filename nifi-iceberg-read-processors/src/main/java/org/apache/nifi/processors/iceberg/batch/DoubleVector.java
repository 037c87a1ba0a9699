package org.apache.nifi.processors.iceberg.batch;

import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Doubles, and floats as the doubles that they widen to. */
public final class DoubleVector extends Vector {
    private final @Nullable DoubleVector dictionary;
    private final int @Nullable [] codes;
    private final double @Nullable [] plain;
    private volatile double @Nullable [] lookedUp;

    public DoubleVector(Type type, int size, boolean @Nullable [] nulls, double[] values) {
        super(type, size, nulls);
        this.dictionary = null;
        this.codes = null;
        this.plain = values;
    }

    DoubleVector(Type type, int size, boolean @Nullable [] nulls, DoubleVector dictionary, int[] codes) {
        super(type, size, nulls);
        this.dictionary = dictionary;
        this.codes = codes;
        this.plain = null;
    }

    /** Rows that point into a dictionary are looked up on the first call. */
    public double[] values() {
        double[] values = plain == null ? lookedUp : plain;
        if (values == null) {
            values = pick(Objects.requireNonNull(dictionary).values(), Objects.requireNonNull(codes), size());
            lookedUp = values;
        }
        return values;
    }

    @Override
    public @Nullable DoubleVector dictionary() {
        return dictionary;
    }

    @Override
    public int @Nullable [] codes() {
        return codes;
    }

    /** The same values under another type. */
    public DoubleVector as(Type type) {
        return dictionary == null || codes == null
                ? new DoubleVector(type, size(), nulls(), values())
                : new DoubleVector(type, size(), nulls(), dictionary, codes);
    }

    @Override
    Object value(int row) {
        if (type().typeId() == Type.TypeID.FLOAT) {
            return (float) values()[row];
        }
        return values()[row];
    }

    @Override
    public DoubleVector take(int[] rows, int count) {
        return dictionary == null || codes == null
                ? new DoubleVector(type(), count, takeNulls(rows, count), pick(values(), rows, count))
                : new DoubleVector(type(), count, takeNulls(rows, count), dictionary, pick(codes, rows, count));
    }

    private static double[] pick(double[] values, int[] rows, int count) {
        double[] taken = new double[count];
        for (int i = 0; i < count; i++) {
            taken[i] = values[rows[i]];
        }
        return taken;
    }

    @Override
    public long bytes() {
        return 8L * (plain == null ? size() : plain.length) + nullBytes();
    }
}
