package org.apache.nifi.processors.iceberg.batch;

import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * One column of a batch. Its arrays may be longer than {@link #size()} and may be shared with other vectors, so nobody
 * writes to them once the vector exists. The value slot of a NULL row holds anything that is safe to read.
 */
public abstract sealed class Vector
        permits BooleanVector,
                LongVector,
                DoubleVector,
                BytesVector,
                WideDecimalVector,
                StructVector,
                ListVector,
                MapVector {
    private final Type type;
    private final int size;
    private final boolean @Nullable [] nulls;

    Vector(Type type, int size, boolean @Nullable [] nulls) {
        this.type = type;
        this.size = size;
        this.nulls = nulls;
    }

    public final Type type() {
        return type;
    }

    public final int size() {
        return size;
    }

    /** True at each NULL row. No array means that there is no NULL; an array does not mean that there is one. */
    public final boolean @Nullable [] nulls() {
        return nulls;
    }

    public final boolean isNull(int row) {
        return nulls != null && nulls[row];
    }

    /**
     * One value, boxed, for paths where speed does not matter: Boolean; Integer for int and date; Long for long, time
     * and timestamps; Float; Double; BigDecimal; String; UUID; ByteBuffer for binary, fixed, geometry and variant; a
     * List for a list and for a struct's fields; a Map in entry order.
     */
    public final @Nullable Object get(int row) {
        return isNull(row) ? null : value(row);
    }

    abstract Object value(int row);

    /** The first {@code count} of the given rows, in their order. A row may repeat. */
    public abstract Vector take(int[] rows, int count);

    /** About how much heap the vector keeps alive. */
    public abstract long bytes();

    final boolean @Nullable [] takeNulls(int[] rows, int count) {
        if (nulls == null) {
            return null;
        }
        boolean[] taken = new boolean[count];
        boolean any = false;
        for (int i = 0; i < count; i++) {
            taken[i] = nulls[rows[i]];
            any |= taken[i];
        }
        return any ? taken : null;
    }

    final long nullBytes() {
        return nulls == null ? 0 : nulls.length;
    }

    /** One value, in the form that {@link #get} returns, {@code size} times. */
    public static Vector constant(Type type, @Nullable Object value, int size) {
        VectorBuilder builder = VectorBuilder.of(type, 1);
        builder.append(value);
        return builder.build().take(new int[size], size);
    }
}
