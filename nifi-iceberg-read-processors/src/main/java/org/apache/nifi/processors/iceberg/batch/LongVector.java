package org.apache.nifi.processors.iceberg.batch;

import java.math.BigDecimal;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Ints, longs, dates (days), times (microseconds), timestamps (microseconds or nanoseconds) and unscaled decimals. A
 * decimal of any precision may be held here while its values fit; see {@link WideDecimalVector}.
 */
public final class LongVector extends Vector {
    private final @Nullable LongVector dictionary;
    private final int @Nullable [] codes;
    private final long @Nullable [] plain;
    private volatile long @Nullable [] lookedUp;

    public LongVector(Type type, int size, boolean @Nullable [] nulls, long[] values) {
        super(type, size, nulls);
        this.dictionary = null;
        this.codes = null;
        this.plain = values;
    }

    LongVector(Type type, int size, boolean @Nullable [] nulls, LongVector dictionary, int[] codes) {
        super(type, size, nulls);
        this.dictionary = dictionary;
        this.codes = codes;
        this.plain = null;
    }

    /** Rows that point into a dictionary are looked up on the first call. */
    public long[] values() {
        long[] values = plain == null ? lookedUp : plain;
        if (values == null) {
            values = pick(Objects.requireNonNull(dictionary).values(), Objects.requireNonNull(codes), size());
            lookedUp = values;
        }
        return values;
    }

    @Override
    public @Nullable LongVector dictionary() {
        return dictionary;
    }

    @Override
    public int @Nullable [] codes() {
        return codes;
    }

    /** The same values under another type. */
    public LongVector as(Type type) {
        return dictionary == null || codes == null
                ? new LongVector(type, size(), nulls(), values())
                : new LongVector(type, size(), nulls(), dictionary, codes);
    }

    @Override
    Object value(int row) {
        return switch (type().typeId()) {
            case INTEGER, DATE -> Integer.valueOf((int) values()[row]);
            case DECIMAL -> BigDecimal.valueOf(values()[row], ((Types.DecimalType) type()).scale());
            default -> Long.valueOf(values()[row]);
        };
    }

    @Override
    public LongVector take(int[] rows, int count) {
        return dictionary == null || codes == null
                ? new LongVector(type(), count, takeNulls(rows, count), pick(values(), rows, count))
                : new LongVector(type(), count, takeNulls(rows, count), dictionary, pick(codes, rows, count));
    }

    private static long[] pick(long[] values, int[] rows, int count) {
        long[] taken = new long[count];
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
