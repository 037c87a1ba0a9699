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

    /**
     * The entries that the rows point into, if they do. It has no codes or NULLs itself, and may repeat a value or be
     * labelled with another type. It is the same object for all batches of a column chunk, so that work on its entries
     * can be kept by identity.
     */
    public @Nullable Vector dictionary() {
        return null;
    }

    /** For each row, NULL or not, an entry of the {@link #dictionary()}. */
    public int @Nullable [] codes() {
        return null;
    }

    /** Rows that point into a dictionary of numbers or bytes. Wide decimals are copied out of it. */
    public static Vector coded(Type type, int size, boolean @Nullable [] nulls, Vector dictionary, int[] codes) {
        return switch (dictionary) {
            case LongVector longs -> new LongVector(type, size, nulls, longs, codes);
            case DoubleVector doubles -> new DoubleVector(type, size, nulls, doubles, codes);
            case BytesVector bytes -> new BytesVector(type, size, nulls, bytes, codes);
            case WideDecimalVector wide ->
                new WideDecimalVector(type, size, nulls, wide.take(codes, size).values());
            default -> throw new IllegalArgumentException("There is no dictionary of " + type);
        };
    }

    /** The first {@code count} of the given rows, in their order. A row may repeat. */
    public abstract Vector take(int[] rows, int count);

    /** About how much heap its own rows take. What it shares with other vectors, such as a dictionary, is not counted. */
    public abstract long bytes();

    /** The {@link #nulls()} of what {@link #take} would give. */
    public final boolean @Nullable [] takeNulls(int[] rows, int count) {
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

    static int[] pick(int[] values, int[] rows, int count) {
        int[] taken = new int[count];
        for (int i = 0; i < count; i++) {
            taken[i] = values[rows[i]];
        }
        return taken;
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
