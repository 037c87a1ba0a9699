package org.apache.nifi.processors.iceberg.batch;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Unscaled decimals that may not fit a long. One column with a precision above 18 can be this in one batch and a
 * {@link LongVector} in the next. The slot of a NULL row holds a number too.
 */
public final class WideDecimalVector extends Vector {
    private static final long BYTES_PER_VALUE = 76;

    private final BigInteger[] values;

    public WideDecimalVector(Type type, int size, boolean @Nullable [] nulls, BigInteger[] values) {
        super(type, size, nulls);
        this.values = values;
    }

    public BigInteger[] values() {
        return values;
    }

    @Override
    Object value(int row) {
        return new BigDecimal(values[row], ((Types.DecimalType) type()).scale());
    }

    @Override
    public WideDecimalVector take(int[] rows, int count) {
        BigInteger[] taken = new BigInteger[count];
        for (int i = 0; i < count; i++) {
            taken[i] = values[rows[i]];
        }
        return new WideDecimalVector(type(), count, takeNulls(rows, count), taken);
    }

    @Override
    public long bytes() {
        return BYTES_PER_VALUE * size() + nullBytes();
    }
}
