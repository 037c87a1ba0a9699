package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/** Counts the rows in which no argument is NULL, or for COUNTIF those in which it is TRUE. */
final class Count implements Accumulator.Folding {
    private final Type type;
    private final boolean onlyTrue;
    private final MemoryAccount memory;
    private long[] counts = {};

    Count(Type type, boolean onlyTrue, MemoryAccount memory) {
        this.type = type;
        this.onlyTrue = onlyTrue;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        counts = memory.grow(counts, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        boolean[] skipped = NumericArguments.anyNull(arguments, rows);
        boolean[] counted = onlyTrue ? ((BooleanVector) arguments.getFirst()).values() : null;
        for (int row = 0; row < rows; row++) {
            if ((skipped == null || !skipped[row]) && (counted == null || counted[row])) {
                counts[groups[row]]++;
            }
        }
    }

    @Override
    public void add(FewGroups rows, List<Vector> arguments) {
        if (onlyTrue) {
            add(rows.groups(), arguments, rows.groups().length);
            return;
        }
        long[] added = rows.counts(NumericArguments.anyNull(arguments, rows.groups().length));
        for (int group = 0; group < added.length; group++) {
            counts[group] += added[group];
        }
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        long[] others = ((Count) source).counts;
        for (int i = 0; i < count; i++) {
            counts[into[i]] += others[from[i]];
        }
    }

    @Override
    public Vector results(int from, int to) {
        return new LongVector(type, to - from, null, Arrays.copyOfRange(counts, from, to));
    }

    @Override
    public List<Vector> states(int[] groups) {
        return States.columns(counts, 1, groups);
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        long[] others = States.longs(columns.getFirst());
        for (int row = 0; row < rows; row++) {
            counts[groups[row]] += others[row];
        }
    }
}
