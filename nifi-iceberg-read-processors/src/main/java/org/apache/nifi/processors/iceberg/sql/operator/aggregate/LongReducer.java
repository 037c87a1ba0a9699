package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;

/** MIN, MAX, ANY_VALUE and the bitwise aggregates, of values that fit a long. */
final class LongReducer implements Accumulator.Folding {
    enum Operation {
        MIN,
        MAX,
        FIRST,
        AND,
        OR,
        XOR
    }

    private final Operation operation;
    private final Type type;
    private final MemoryAccount memory;
    private long[] words = {};
    private boolean[] seen = {};

    LongReducer(Operation operation, Type type, MemoryAccount memory) {
        this.operation = operation;
        this.type = type;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        words = memory.grow(words, groups);
        seen = memory.grow(seen, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        long[] values = OrderedLongs.keepingSignOfZero(arguments.getFirst());
        boolean[] nulls = arguments.getFirst().nulls();
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                add(groups[row], values[row]);
            }
        }
    }

    private void add(int group, long value) {
        if (!seen[group]) {
            seen[group] = true;
            words[group] = value;
        } else if (operation == Operation.MIN) {
            if (value < words[group]) {
                words[group] = value;
            }
        } else if (operation == Operation.MAX) {
            if (value > words[group]) {
                words[group] = value;
            }
        } else {
            words[group] = switch (operation) {
                case AND -> words[group] & value;
                case OR -> words[group] | value;
                case XOR -> words[group] ^ value;
                default -> words[group];
            };
        }
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        LongReducer other = (LongReducer) source;
        for (int i = 0; i < count; i++) {
            if (other.seen[from[i]]) {
                add(into[i], other.words[from[i]]);
            }
        }
    }

    @Override
    public Vector results(int from, int to) {
        boolean[] nulls = new boolean[to - from];
        boolean anyNull = false;
        for (int group = from; group < to; group++) {
            nulls[group - from] = !seen[group];
            anyNull |= !seen[group];
        }
        return OrderedLongs.toVector(type, Arrays.copyOfRange(words, from, to), anyNull ? nulls : null);
    }

    @Override
    public List<Vector> states(int[] groups) {
        boolean[] unseen = new boolean[groups.length];
        for (int i = 0; i < groups.length; i++) {
            unseen[i] = !seen[groups[i]];
        }
        return List.of(new LongVector(
                Types.LongType.get(),
                groups.length,
                unseen,
                States.longs(States.columns(words, 1, groups).getFirst())));
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        add(groups, columns, rows);
    }
}
