package org.apache.nifi.processors.iceberg.sql.expression;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.LongStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Integers and decimals as one kind of number. So are dates, as days, and times and timestamps, as seconds. */
final class ExactNumbers {
    /** A long holds every number of so many digits. */
    static final int LONG_DIGITS = 18;

    private static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

    private ExactNumbers() {}

    /** Throws ArithmeticException if a long cannot hold it. */
    static long powerOfTen(int exponent) {
        if (exponent > LONG_DIGITS) {
            throw new ArithmeticException("long overflow");
        }
        return POWERS[exponent];
    }

    static int scale(Type type) {
        return switch (type.typeId()) {
            case DECIMAL -> ((Types.DecimalType) type).scale();
            case TIME, TIMESTAMP -> SqlTypes.MICROSECOND_DIGITS;
            case TIMESTAMP_NANO -> SqlTypes.NANOSECOND_DIGITS;
            default -> 0;
        };
    }

    static BigDecimal read(Vector vector, int row) {
        return vector instanceof WideDecimalVector wide
                ? new BigDecimal(wide.values()[row], scale(vector.type()))
                : BigDecimal.valueOf(((LongVector) vector).values()[row], scale(vector.type()));
    }

    /** The greatest unscaled value of the type that a long can hold. */
    private static long greatest(RelDataType type) {
        return switch (type.getSqlTypeName()) {
            case TINYINT -> Byte.MAX_VALUE;
            case SMALLINT -> Short.MAX_VALUE;
            case INTEGER -> Integer.MAX_VALUE;
            case DECIMAL -> type.getPrecision() > LONG_DIGITS ? Long.MAX_VALUE : POWERS[type.getPrecision()] - 1;
            default -> Long.MAX_VALUE;
        };
    }

    static boolean allFit(long[] unscaled, int size, RelDataType type) {
        long greatest = greatest(type);
        if (greatest == Long.MAX_VALUE) {
            return true;
        }
        long least = SqlTypeUtil.isDecimal(type) ? -greatest : -greatest - 1;
        for (int row = 0; row < size; row++) {
            if (unscaled[row] < least || unscaled[row] > greatest) {
                return false;
            }
        }
        return true;
    }

    /** The value, rounded half up to the scale of a type that must be able to hold it. */
    static BigDecimal fit(BigDecimal value, RelDataType type, String operation) {
        boolean decimal = SqlTypeUtil.isDecimal(type);
        int scale = decimal ? type.getScale() : 0;
        // Text can have any exponent, and rescaling by a huge one would not end.
        long wholeDigits = (long) value.precision() - value.scale();
        if (value.signum() == 0 || wholeDigits < -scale) {
            return BigDecimal.valueOf(0, scale);
        }
        if (wholeDigits <= SqlTypes.DECIMAL_DIGITS) {
            BigDecimal rounded = value.setScale(scale, RoundingMode.HALF_UP);
            boolean fits = decimal
                    ? rounded.precision() <= type.getPrecision()
                    : rounded.unscaledValue().bitLength() <= Long.bitCount(greatest(type));
            if (fits) {
                return rounded;
            }
        }
        throw ValueErrors.overflow(operation, value, type);
    }

    static long divideHalfUp(long dividend, long divisor) {
        long quotient = Math.divideExact(dividend, divisor);
        long remainder = Math.abs(dividend % divisor);
        boolean away = remainder >= Math.absExact(divisor) - remainder;
        return away ? quotient + ((dividend ^ divisor) < 0 ? -1 : 1) : quotient;
    }
}
