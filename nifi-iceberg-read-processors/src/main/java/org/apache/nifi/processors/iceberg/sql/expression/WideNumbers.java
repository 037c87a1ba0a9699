package org.apache.nifi.processors.iceberg.sql.expression;

import java.math.BigInteger;
import java.util.function.IntBinaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Int128;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Exact arithmetic in 128 bits, for batches in which a long falls short. What falls short here is an ArithmeticException. */
public final class WideNumbers {
    private WideNumbers() {}

    /** Leaves one row's result in the first number. Both hold an operand's value, and may be changed. */
    @FunctionalInterface
    public interface Operation {
        void apply(Int128 first, Int128 last);
    }

    static Int128 read(Vector numbers, int row, Int128 into) {
        return numbers instanceof LongVector longs
                ? into.set(longs.values()[row])
                : ((WideDecimalVector) numbers).read(row, into);
    }

    /** Times a power of ten, or rounded half up if the exponent is negative. */
    public static Int128 shift(Int128 number, int digits) {
        if (digits < 0) {
            return number.divideHalfUp(ExactNumbers.powerOfTen(-digits));
        }
        for (int left = digits; left > 0; left -= ExactNumbers.LONG_DIGITS) {
            number.multiply(ExactNumbers.powerOfTen(Math.min(left, ExactNumbers.LONG_DIGITS)));
        }
        return number;
    }

    /** Runs an operation on the first and the last operand, and the exact kernel for a batch in which that fails. */
    public static Kernel first(RelDataType result, Operation operation, Kernel exact) {
        if (!SqlTypeUtil.isDecimal(result)) {
            return exact;
        }
        Type type = SqlTypes.toIceberg(result);
        BigInteger limit = BigInteger.TEN.pow(result.getPrecision());
        Int128 above = new Int128().set(limit);
        Int128 below = new Int128().set(limit.negate());
        return (operands, size) -> {
            boolean[] nulls = Kernel.nullsOf(operands, size);
            Vector left = operands.getFirst();
            Vector right = operands.getLast();
            Int128 first = new Int128();
            Int128 last = new Int128();
            long[] words = new long[2 * size];
            try {
                for (int row = 0; row < size; row++) {
                    if (nulls == null || !nulls[row]) {
                        operation.apply(read(left, row, first), read(right, row, last));
                        if (first.compareTo(above) >= 0 || first.compareTo(below) <= 0) {
                            return exact.apply(operands, size);
                        }
                        words[2 * row] = first.high();
                        words[2 * row + 1] = first.low();
                    }
                }
            } catch (ArithmeticException tooWide) {
                return exact.apply(operands, size);
            }
            return narrowest(type, size, nulls, words);
        };
    }

    /** @param words as {@link WideDecimalVector} takes them */
    static Vector narrowest(Type type, int size, boolean @Nullable [] nulls, long[] words) {
        long[] lows = new long[size];
        for (int row = 0; row < size; row++) {
            lows[row] = words[2 * row + 1];
            if (words[2 * row] != lows[row] >> 63) {
                return new WideDecimalVector(type, size, nulls, words);
            }
        }
        return new LongVector(type, size, nulls, lows);
    }

    /** Compares exact numbers of any scales, for one thread. */
    static IntBinaryOperator order(Vector left, Vector right) {
        int shift = ExactNumbers.scale(right.type()) - ExactNumbers.scale(left.type());
        Int128 first = new Int128();
        Int128 second = new Int128();
        return (i, j) -> {
            try {
                return shift(read(left, i, first), Math.max(0, shift))
                        .compareTo(shift(read(right, j, second), Math.max(0, -shift)));
            } catch (ArithmeticException tooWide) {
                return ExactNumbers.read(left, i).compareTo(ExactNumbers.read(right, j));
            }
        };
    }
}
