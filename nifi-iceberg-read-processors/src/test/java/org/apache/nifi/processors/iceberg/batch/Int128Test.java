package org.apache.nifi.processors.iceberg.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class Int128Test {
    private final Random random = new Random(128);

    /** Runs of ones and zeros, which is where carries and guessed digits go wrong. */
    private BigInteger number(int mostBits) {
        int bits = 1 + random.nextInt(mostBits);
        BigInteger value = random.nextBoolean() ? new BigInteger(bits, random) : BigInteger.ZERO;
        for (int run = random.nextInt(4); run > 0; run--) {
            value = value.xor(BigInteger.ONE.shiftLeft(random.nextInt(bits + 1)).subtract(BigInteger.ONE));
        }
        return random.nextBoolean() ? value : value.negate();
    }

    private static void assertGives(BigInteger expected, BigInteger start, UnaryOperator<Int128> operation) {
        Int128 number = new Int128().set(start);
        if (expected.abs().bitLength() < 128) {
            assertThat(operation.apply(number).toBigInteger()).isEqualTo(expected);
        } else if (expected.bitLength() >= 128) {
            assertThatThrownBy(() -> operation.apply(number)).isInstanceOf(ArithmeticException.class);
        }
    }

    @Test
    void agreesWithBigInteger() {
        for (int round = 0; round < 100_000; round++) {
            BigInteger left = number(127);
            BigInteger right = number(127);
            BigInteger small = number(63);
            assertGives(left.negate(), left, Int128::negate);
            assertGives(left.add(right), left, number -> number.add(new Int128().set(right)));
            assertGives(left.multiply(small), left, number -> number.multiply(small.longValueExact()));
            assertThat(new Int128().set(left).compareTo(new Int128().set(right)))
                    .isEqualTo(left.compareTo(right));
            if (small.signum() != 0) {
                BigDecimal quotient = new BigDecimal(left).divide(new BigDecimal(small), 0, RoundingMode.HALF_UP);
                assertGives(quotient.toBigInteger(), left, number -> number.divideHalfUp(small.longValueExact()));
            }
        }
    }

    @Test
    void refusesWhatHasNoResult() {
        assertThatThrownBy(() -> new Int128().set(1).divideHalfUp(0)).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> new Int128().set(Long.MIN_VALUE, 0).negate()).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> new Int128().set(BigInteger.TWO.pow(127))).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> new Int128().set(0, -1).longValueExact()).isInstanceOf(ArithmeticException.class);
    }
}
