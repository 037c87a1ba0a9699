package org.apache.nifi.processors.iceberg.batch;

import java.math.BigDecimal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Ints, longs, dates (days), times (microseconds), timestamps (microseconds or nanoseconds) and unscaled decimals. A
 * decimal of any precision may be held here while its values fit; see {@link WideDecimalVector}.
 */
public final class LongVector extends Vector {
    private final long[] values;

    public LongVector(Type type, int size, boolean @Nullable [] nulls, long[] values) {
        super(type, size, nulls);
        this.values = values;
    }

    public long[] values() {
        return values;
    }

    @Override
    Object value(int row) {
        return switch (type().typeId()) {
            case INTEGER, DATE -> Integer.valueOf((int) values[row]);
            case DECIMAL -> BigDecimal.valueOf(values[row], ((Types.DecimalType) type()).scale());
            default -> Long.valueOf(values[row]);
        };
    }

    @Override
    public LongVector take(int[] rows, int count) {
        long[] taken = new long[count];
        for (int i = 0; i < count; i++) {
            taken[i] = values[rows[i]];
        }
        return new LongVector(type(), count, takeNulls(rows, count), taken);
    }

    @Override
    public long bytes() {
        return 8L * values.length + nullBytes();
    }
}
