package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.sql.operator.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedWords;
import org.jspecify.annotations.Nullable;

/**
 * Sums integers and decimals in a long, and moves to a BigInteger whatever does not fit. So only the final result can
 * overflow, whatever the order of the rows.
 */
final class ExactSum implements Accumulator {
    private static final long BYTES_PER_EXCESS = 80;
    private static final long EXACT_IN_A_DOUBLE = 1L << 53;

    private final Total total;
    private final int scale;
    private final Type type;
    private final MemoryAccount memory;

    /** Each group's sum, and then its count, which share a cache line. */
    private long[] states = {};

    private @Nullable BigInteger[] excess = {};

    ExactSum(Total total, Type argument, Type type, MemoryAccount memory) {
        this.total = total;
        this.scale = Numbers.scale(argument);
        this.type = type;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        states = memory.grow(states, 2L * groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        Vector argument = arguments.getFirst();
        boolean[] nulls = argument.nulls();
        if (argument instanceof LongVector longs) {
            long[] values = longs.values();
            for (int row = 0; row < rows; row++) {
                if (nulls == null || !nulls[row]) {
                    add(groups[row], values[row], 1);
                }
            }
        } else if (argument instanceof WideDecimalVector decimals) {
            for (int row = 0; row < rows; row++) {
                if (nulls == null || !nulls[row]) {
                    addExcess(groups[row], decimals.values()[row]);
                    add(groups[row], 0, 1);
                }
            }
        }
    }

    private void add(int group, long value, long count) {
        long[] state = states;
        long before = state[2 * group];
        long sum = before + value;
        if (((before ^ sum) & (value ^ sum)) < 0) {
            addExcess(group, BigInteger.valueOf(before));
            sum = value;
        }
        state[2 * group] = sum;
        state[2 * group + 1] += count;
    }

    private void addExcess(int group, BigInteger value) {
        excess = memory.grow(excess, states.length / 2);
        BigInteger before = excess[group];
        if (before == null) {
            memory.reserve(BYTES_PER_EXCESS);
        }
        excess[group] = before == null ? value : before.add(value);
    }

    private @Nullable BigInteger excess(int group) {
        return group < excess.length ? excess[group] : null;
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        ExactSum other = (ExactSum) source;
        for (int i = 0; i < count; i++) {
            add(into[i], other.states[2 * from[i]], other.states[2 * from[i] + 1]);
            BigInteger large = other.excess(from[i]);
            if (large != null) {
                addExcess(into[i], large);
            }
        }
    }

    @Override
    public Vector results(int from, int to) {
        if (total != Total.AVG && excess.length == 0 && holdsEveryLong()) {
            return plainSums(from, to);
        }
        VectorBuilder results = VectorBuilder.of(type, to - from);
        for (int group = from; group < to; group++) {
            results.append(total.isNull(states[2 * group + 1]) ? null : result(group));
        }
        return results.build();
    }

    private boolean holdsEveryLong() {
        return Numbers.scale(type) == scale
                && (type.typeId() == Type.TypeID.LONG
                        || (type.typeId() == Type.TypeID.DECIMAL && !OrderedWords.fit(type)));
    }

    private Vector plainSums(int from, int to) {
        long[] sums = new long[to - from];
        boolean[] nulls = new boolean[to - from];
        boolean anyNull = false;
        for (int i = 0; i < sums.length; i++) {
            sums[i] = states[2 * (from + i)];
            nulls[i] = total.isNull(states[2 * (from + i) + 1]);
            anyNull |= nulls[i];
        }
        return new LongVector(type, sums.length, anyNull ? nulls : null, sums);
    }

    private Object result(int group) {
        long sum = states[2 * group];
        long divisor = total.divisor(states[2 * group + 1]);
        BigInteger large = excess(group);
        if (large == null
                && scale == 0
                && Numbers.isFloating(type)
                && -EXACT_IN_A_DOUBLE < sum
                && sum < EXACT_IN_A_DOUBLE) {
            return (double) sum / (double) divisor;
        }
        BigDecimal exact = large == null
                ? BigDecimal.valueOf(sum, scale)
                : new BigDecimal(large.add(BigInteger.valueOf(sum)), scale);
        return Numbers.quotient(exact, divisor, type, total.function());
    }
}
