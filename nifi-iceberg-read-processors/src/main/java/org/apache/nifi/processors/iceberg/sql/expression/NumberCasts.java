package org.apache.nifi.processors.iceberg.sql.expression;

import java.math.BigDecimal;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Conversions among numbers and booleans. */
public final class NumberCasts {

    /** A double holds every integer up to this, so that one division by a power of ten rounds correctly. */
    private static final long EXACT_IN_DOUBLE = 1L << 53;

    /** Below this, a double times a power of ten is within 0.001 of its printed value times that power. */
    private static final double SURELY_ROUNDED = 1e12;

    private static final double NEAR_TIE = 0.499;

    private NumberCasts() {}

    static @Nullable Kernel find(RelDataType from, RelDataType to) {
        Type type = SqlTypes.toIceberg(to);
        if (SqlTypeUtil.isBoolean(from) && SqlTypeUtil.isNumeric(to)) {
            if (SqlTypeUtil.isIntType(to)) {
                return Kernel.ofLongs(type, row -> row.bool(0) ? 1 : 0);
            }
            return Kernel.ofRows(Casts.NAME, type, row -> {
                BigDecimal value = row.bool(0) ? BigDecimal.ONE : BigDecimal.ZERO;
                return SqlTypeUtil.isExactNumeric(to) ? ExactNumbers.fit(value, to, Casts.NAME) : value;
            });
        }
        if (!SqlTypeUtil.isNumeric(from)) {
            return null;
        }
        boolean exact = SqlTypeUtil.isExactNumeric(from);
        if (SqlTypeUtil.isBoolean(to)) {
            return Kernel.ofRows(Casts.NAME, type, row -> exact ? row.decimal(0).signum() != 0 : row.real(0) != 0);
        }
        if (SqlTypeUtil.isExactNumeric(to)) {
            return exact ? rescaling(from, to) : fromApproximate(from, to);
        }
        if (!SqlTypeUtil.isApproximateNumeric(to)) {
            return null;
        }
        if (type.typeId() == Type.TypeID.FLOAT) {
            return Kernel.ofDoubles(type, row -> exact ? row.decimal(0).floatValue() : toFloat(row.real(0), to));
        }
        return exact
                ? toDoubles(from.getScale())
                : (operands, size) -> new DoubleVector(
                        type, size, operands.getFirst().nulls(), ((DoubleVector) operands.getFirst()).values());
    }

    private static Kernel rescaling(RelDataType from, RelDataType to) {
        Type type = SqlTypes.toIceberg(to);
        int shift = to.getScale() - from.getScale();
        Kernel exact = WideNumbers.first(
                to,
                (value, same) -> WideNumbers.shift(value, shift),
                Kernel.ofRows(Casts.NAME, type, row -> ExactNumbers.fit(row.decimal(0), to, Casts.NAME)));
        return shift >= 0
                ? ExactNumbers.onLongsFirst(
                        to, (operands, nulls) -> ExactNumbers.shifted((LongVector) operands.getFirst(), shift), exact)
                : ExactNumbers.onEachLongFirst(
                        to, value -> ExactNumbers.divideHalfUp(value, ExactNumbers.powerOfTen(-shift)), exact);
    }

    private static Kernel fromApproximate(RelDataType from, RelDataType to) {
        Type type = SqlTypes.toIceberg(to);
        Kernel exact = Kernel.ofRows(Casts.NAME, type, row -> toExact(row, to));
        boolean decimal = SqlTypeUtil.isDecimal(to);
        if (to.getScale() > ExactNumbers.LONG_DIGITS || (decimal && from.getSqlTypeName() == SqlTypeName.REAL)) {
            return exact;
        }
        double limit = decimal
                ? ExactNumbers.powerOfTen(Math.min(to.getPrecision(), ExactNumbers.LONG_DIGITS))
                : ExactNumbers.greatest(to);
        Kernel onLongs = Kernel.ofLongs(type, row -> {
            double unscaled = decimal ? roundedPlainly(row.real(0), to.getScale()) : Math.rint(row.real(0));
            return Math.abs(unscaled) < limit
                    ? (long) unscaled
                    : toExact(row, to).unscaledValue().longValueExact();
        });
        return (operands, size) -> {
            try {
                return onLongs.apply(operands, size);
            } catch (ArithmeticException tooWide) {
                return exact.apply(operands, size);
            }
        };
    }

    /**
     * The double as it prints, times a power of ten and rounded to the nearest integer. NaN where that is too close to a
     * tie, or too large, to be sure of without printing it.
     */
    public static double roundedPlainly(double value, int places) {
        double scaled = value * ExactNumbers.powerOfTen(places);
        double nearest = Math.rint(scaled);
        return Math.abs(scaled) < SURELY_ROUNDED && Math.abs(scaled - nearest) < NEAR_TIE ? nearest : Double.NaN;
    }

    private static Kernel toDoubles(int scale) {
        Type type = Types.DoubleType.get();
        Kernel exact = Kernel.ofDoubles(type, row -> row.decimal(0).doubleValue());
        return (operands, size) -> {
            if (!(operands.getFirst() instanceof LongVector longs) || scale > ExactNumbers.LONG_DIGITS) {
                return exact.apply(operands, size);
            }
            double divisor = (double) ExactNumbers.powerOfTen(scale);
            long[] values = longs.values();
            double[] results = new double[size];
            for (int row = 0; row < size; row++) {
                long value = values[row];
                results[row] = scale == 0 || (value > -EXACT_IN_DOUBLE && value < EXACT_IN_DOUBLE)
                        ? (double) value / divisor
                        : BigDecimal.valueOf(value, scale).doubleValue();
            }
            return new DoubleVector(type, size, longs.nulls(), results);
        };
    }

    private static float toFloat(double value, RelDataType to) {
        if (Double.isFinite(value) && Float.isInfinite((float) value)) {
            throw ValueErrors.overflow(Casts.NAME, value, to);
        }
        return (float) value;
    }

    private static BigDecimal toExact(Arguments row, RelDataType to) {
        double value = row.real(0);
        if (!Double.isFinite(value)) {
            throw ValueErrors.overflow(Casts.NAME, value, to);
        }
        return ExactNumbers.fit(
                SqlTypeUtil.isDecimal(to) ? asWritten(row) : new BigDecimal(Math.rint(value)), to, Casts.NAME);
    }

    /** The shortest decimal that reads back as the first argument, a finite float or double. */
    public static BigDecimal asWritten(Arguments row) {
        return new BigDecimal(String.valueOf(row.value(0)));
    }
}
