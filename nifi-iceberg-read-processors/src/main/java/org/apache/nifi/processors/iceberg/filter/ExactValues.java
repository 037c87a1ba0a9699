package org.apache.nifi.processors.iceberg.filter;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Puts values of related types on one scale: exact numbers as they are, and dates and times as nanoseconds. */
public final class ExactValues {
    private static final BigDecimal MICROSECOND = BigDecimal.valueOf(1_000);
    private static final BigDecimal DAY = BigDecimal.valueOf(Duration.ofDays(1).toNanos());

    private ExactValues() {}

    /**
     * A BigDecimal for an exact number, a date or a time, a Double for a float, and any other value unchanged.
     *
     * @param value as {@link Vector#get} gives it
     */
    public static Object of(Type type, Object value) {
        return switch (type.typeId()) {
            case INTEGER, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO ->
                BigDecimal.valueOf(((Number) value).longValue()).multiply(step(type));
            case FLOAT -> ((Number) value).doubleValue();
            default -> value;
        };
    }

    /** The distance between neighbouring values of a type. */
    static BigDecimal step(Type type) {
        return switch (type.typeId()) {
            case DECIMAL -> BigDecimal.ONE.movePointLeft(((Types.DecimalType) type).scale());
            case DATE -> DAY;
            case TIME, TIMESTAMP -> MICROSECOND;
            default -> BigDecimal.ONE;
        };
    }

    /** Iceberg's literal for a number of steps from zero, or null if the type cannot hold it. */
    static @Nullable Object literal(Type type, BigInteger steps) {
        if (type instanceof Types.DecimalType decimal) {
            BigDecimal value = new BigDecimal(steps, decimal.scale());
            return value.precision() <= decimal.precision() ? value : null;
        }
        return switch (type.typeId()) {
            case INTEGER, DATE -> steps.bitLength() < Integer.SIZE ? steps.intValue() : null;
            case TIMESTAMP_NANO -> steps.bitLength() < Long.SIZE ? Expressions.nanos(steps.longValue()) : null;
            default -> steps.bitLength() < Long.SIZE ? steps.longValue() : null;
        };
    }
}
