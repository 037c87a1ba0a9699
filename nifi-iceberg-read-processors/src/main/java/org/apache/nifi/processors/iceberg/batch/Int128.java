package org.apache.nifi.processors.iceberg.batch;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/** A signed number of 128 bits, which holds any decimal. It is changed in place, and overflow is an ArithmeticException. */
public final class Int128 {
    private static final long LOW_HALF = 0xFFFF_FFFFL;

    private long high;
    private long low;

    public long high() {
        return high;
    }

    public long low() {
        return low;
    }

    public Int128 set(long newHigh, long newLow) {
        high = newHigh;
        low = newLow;
        return this;
    }

    public Int128 set(long value) {
        return set(value >> 63, value);
    }

    public Int128 set(BigInteger value) {
        return set(value.shiftRight(Long.SIZE).longValueExact(), value.longValue());
    }

    public boolean fitsLong() {
        return high == low >> 63;
    }

    public long longValueExact() {
        if (!fitsLong()) {
            throw new ArithmeticException("long overflow");
        }
        return low;
    }

    public BigInteger toBigInteger() {
        return fitsLong()
                ? BigInteger.valueOf(low)
                : new BigInteger(ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(high)
                        .putLong(low)
                        .array());
    }

    public int compareTo(Int128 other) {
        return high == other.high ? Long.compareUnsigned(low, other.low) : Long.compare(high, other.high);
    }

    public Int128 negate() {
        return set(low == 0 ? Math.negateExact(high) : ~high, -low);
    }

    public Int128 add(Int128 other) {
        long sumLow = low + other.low;
        long sumHigh = high + other.high + carry(low, other.low, sumLow);
        if (((high ^ sumHigh) & (other.high ^ sumHigh)) < 0) {
            throw overflow();
        }
        return set(sumHigh, sumLow);
    }

    /** 1 if adding two unsigned longs wrapped around, and else 0. */
    public static long carry(long left, long right, long sum) {
        return ((left & right) | ((left | right) & ~sum)) >>> 63;
    }

    public Int128 multiply(long factor) {
        if (fitsLong()) {
            return set(Math.multiplyHigh(low, factor), low * factor);
        }
        boolean negative = (high ^ factor) < 0;
        long magnitude = Math.absExact(factor);
        abs();
        set(
                Math.addExact(Math.multiplyExact(high, magnitude), Math.unsignedMultiplyHigh(low, magnitude)),
                low * magnitude);
        return negative ? negate() : this;
    }

    /** Rounds half away from zero. */
    public Int128 divideHalfUp(long divisor) {
        boolean negative = (high ^ divisor) < 0;
        long magnitude = Math.absExact(divisor);
        abs();
        long quotientLow = divideWide(high % magnitude, low, magnitude);
        long remainder = low - quotientLow * magnitude;
        long rounded = quotientLow + (remainder >= magnitude - remainder ? 1 : 0);
        set(high / magnitude + (quotientLow == -1 && rounded == 0 ? 1 : 0), rounded);
        return negative ? negate() : this;
    }

    private void abs() {
        if (high < 0) {
            negate();
        }
    }

    /** Long division in digits of 32 bits, of an unsigned number whose upper word is less than the divisor. */
    private static long divideWide(long upper, long lower, long divisor) {
        if (upper == 0) {
            return Long.divideUnsigned(lower, divisor);
        }
        int shift = Long.numberOfLeadingZeros(divisor);
        long scaledDivisor = divisor << shift;
        long top = upper << shift | lower >>> (Long.SIZE - shift);
        long rest = lower << shift;
        long first = digit(top, rest >>> Integer.SIZE, scaledDivisor);
        long left = (top << Integer.SIZE | rest >>> Integer.SIZE) - first * scaledDivisor;
        return first << Integer.SIZE | digit(left, rest & LOW_HALF, scaledDivisor);
    }

    /** The quotient of three digits by two, the first bit of which is set. A guess from that digit is at most two too high. */
    private static long digit(long firstTwo, long third, long divisor) {
        long guess = Math.min(LOW_HALF, Long.divideUnsigned(firstTwo, divisor >>> Integer.SIZE));
        long dividendHigh = firstTwo >>> Integer.SIZE;
        long dividendLow = firstTwo << Integer.SIZE | third;
        while (true) {
            long productHigh = Math.unsignedMultiplyHigh(guess, divisor);
            if (productHigh < dividendHigh
                    || (productHigh == dividendHigh && Long.compareUnsigned(guess * divisor, dividendLow) <= 0)) {
                return guess;
            }
            guess--;
        }
    }

    private static ArithmeticException overflow() {
        return new ArithmeticException("overflow of 128 bits");
    }
}
