package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Int128;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/** Sums integers and decimals in a long, and moves to 192 bits whatever does not fit. So only the final result can overflow. */
final class ExactSum implements Accumulator.Folding {
    private static final int EXCESS_WORDS = 3;
    private static final long EXACT_IN_A_DOUBLE = 1L << 53;

    private final SumResult total;
    private final int scale;
    private final Type type;
    private final MemoryAccount memory;

    /** Each group's sum, and then its count, which share a cache line. */
    private long[] states = {};

    /** What each group has beyond its sum, the lowest word first. It is empty until one has any. */
    private long[] excess = {};

    ExactSum(SumResult total, Type argument, Type type, MemoryAccount memory) {
        this.total = total;
        this.scale = NumericArguments.scale(argument);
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
            Int128 value = new Int128();
            for (int row = 0; row < rows; row++) {
                if (nulls == null || !nulls[row]) {
                    decimals.read(row, value);
                    addExcess(groups[row], value.low(), value.high(), value.high() >> 63);
                    add(groups[row], 0, 1);
                }
            }
        }
    }

    @Override
    public void add(FewGroups rows, List<Vector> arguments) {
        long[] sums = arguments.getFirst() instanceof LongVector longs ? rows.sums(longs) : null;
        if (sums == null) {
            add(rows.groups(), arguments, rows.groups().length);
            return;
        }
        long[] counts = rows.counts(arguments.getFirst().nulls());
        for (int group = 0; group < sums.length; group++) {
            add(group, sums[group], counts[group]);
        }
    }

    private void add(int group, long value, long count) {
        long[] state = states;
        long before = state[2 * group];
        long sum = before + value;
        if (((before ^ sum) & (value ^ sum)) < 0) {
            addExcess(group, before, before >> 63, before >> 63);
            sum = value;
        }
        state[2 * group] = sum;
        state[2 * group + 1] += count;
    }

    private void addExcess(int group, long low, long middle, long high) {
        int at = EXCESS_WORDS * group;
        if (at >= excess.length) {
            excess = memory.grow(excess, (long) EXCESS_WORDS * (states.length / 2));
        }
        long sumLow = excess[at] + low;
        long sumMiddle = excess[at + 1] + middle + Int128.carry(excess[at], low, sumLow);
        excess[at + 2] += high + Int128.carry(excess[at + 1], middle, sumMiddle);
        excess[at + 1] = sumMiddle;
        excess[at] = sumLow;
    }

    private boolean hasExcess(int group) {
        int at = EXCESS_WORDS * group;
        return at < excess.length && (excess[at] | excess[at + 1] | excess[at + 2]) != 0;
    }

    private @Nullable BigInteger excess(int group) {
        if (!hasExcess(group)) {
            return null;
        }
        int at = EXCESS_WORDS * group;
        return new BigInteger(ByteBuffer.allocate(EXCESS_WORDS * Long.BYTES)
                .putLong(excess[at + 2])
                .putLong(excess[at + 1])
                .putLong(excess[at])
                .array());
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        ExactSum other = (ExactSum) source;
        for (int i = 0; i < count; i++) {
            add(into[i], other.states[2 * from[i]], other.states[2 * from[i] + 1]);
            if (other.hasExcess(from[i])) {
                int at = EXCESS_WORDS * from[i];
                addExcess(into[i], other.excess[at], other.excess[at + 1], other.excess[at + 2]);
            }
        }
    }

    @Override
    public Vector results(int from, int to) {
        if (total != SumResult.AVG && excess.length == 0 && holdsEveryLong()) {
            return plainSums(from, to);
        }
        VectorBuilder results = VectorBuilder.of(type, to - from);
        for (int group = from; group < to; group++) {
            results.append(total.isNull(states[2 * group + 1]) ? null : result(group));
        }
        return results.build();
    }

    private boolean holdsEveryLong() {
        return NumericArguments.scale(type) == scale
                && (type.typeId() == Type.TypeID.LONG
                        || (type.typeId() == Type.TypeID.DECIMAL && !OrderedLongs.fit(type)));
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
                && NumericArguments.isFloating(type)
                && -EXACT_IN_A_DOUBLE < sum
                && sum < EXACT_IN_A_DOUBLE) {
            return (double) sum / (double) divisor;
        }
        BigDecimal exact = large == null
                ? BigDecimal.valueOf(sum, scale)
                : new BigDecimal(large.add(BigInteger.valueOf(sum)), scale);
        return NumericArguments.quotient(exact, divisor, type, total.function());
    }

    @Override
    public List<Vector> states(int[] groups) {
        return Vectors.join(States.columns(states, 2, groups), States.columns(excess, EXCESS_WORDS, groups));
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        long[][] words = columns.stream().map(States::longs).toArray(long[][]::new);
        for (int row = 0; row < rows; row++) {
            add(groups[row], words[0][row], words[1][row]);
            if ((words[2][row] | words[3][row] | words[4][row]) != 0) {
                addExcess(groups[row], words[2][row], words[3][row], words[4][row]);
            }
        }
    }
}
