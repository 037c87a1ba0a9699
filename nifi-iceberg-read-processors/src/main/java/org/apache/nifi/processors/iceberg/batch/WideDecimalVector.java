package org.apache.nifi.processors.iceberg.batch;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Unscaled decimals that may not fit a long. One column with a precision above 18 can be this in one batch and a
 * {@link LongVector} in the next. The slot of a NULL row holds a number too.
 */
public final class WideDecimalVector extends Vector {
    private static final long BYTES_PER_VALUE = 76;

    /** Each row's high and then its low word, if arithmetic made the vector. */
    private final long @Nullable [] words;

    private volatile BigInteger @Nullable [] values;

    public WideDecimalVector(Type type, int size, boolean @Nullable [] nulls, BigInteger[] values) {
        super(type, size, nulls);
        this.words = null;
        this.values = values;
    }

    /** @param words two for each row, as {@link Int128} has them: the high one first */
    public WideDecimalVector(Type type, int size, boolean @Nullable [] nulls, long[] words) {
        super(type, size, nulls);
        this.words = words;
    }

    public BigInteger[] values() {
        BigInteger[] known = values;
        if (known == null) {
            Int128 number = new Int128();
            known = new BigInteger[size()];
            Arrays.setAll(known, row -> read(row, number).toBigInteger());
            values = known;
        }
        return known;
    }

    /** Returns the number that it was given. Throws ArithmeticException for more bits than any decimal has. */
    public Int128 read(int row, Int128 into) {
        return words == null ? into.set(values()[row]) : into.set(words[2 * row], words[2 * row + 1]);
    }

    @Override
    Object value(int row) {
        return new BigDecimal(values()[row], ((Types.DecimalType) type()).scale());
    }

    @Override
    public WideDecimalVector take(int[] rows, int count) {
        if (words == null) {
            BigInteger[] all = values();
            BigInteger[] taken = new BigInteger[count];
            Arrays.setAll(taken, i -> all[rows[i]]);
            return new WideDecimalVector(type(), count, takeNulls(rows, count), taken);
        }
        long[] taken = new long[2 * count];
        for (int i = 0; i < count; i++) {
            taken[2 * i] = words[2 * rows[i]];
            taken[2 * i + 1] = words[2 * rows[i] + 1];
        }
        return new WideDecimalVector(type(), count, takeNulls(rows, count), taken);
    }

    @Override
    public long bytes() {
        return BYTES_PER_VALUE * size() + nullBytes();
    }
}
