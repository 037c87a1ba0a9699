package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/** Sums doubles and keeps what each addition rounds away, so that the order of the rows hardly matters. */
final class FloatingSum implements Accumulator.Folding {
    private static final int WIDTH = 4;
    private static final int ERROR = 1;
    private static final int COUNT = 2;

    /** Above 0 if a value was itself infinite or NaN. Otherwise such a sum is an overflow. */
    private static final int NOT_FINITE = 3;

    private final SumResult total;
    private final Type type;
    private final MemoryAccount memory;
    private double[] states = {};

    FloatingSum(SumResult total, Type type, MemoryAccount memory) {
        this.total = total;
        this.type = type;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        states = memory.grow(states, (long) WIDTH * groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        double[] values = NumericArguments.doubles(arguments.getFirst());
        boolean[] nulls = arguments.getFirst().nulls();
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                add(WIDTH * groups[row], values[row], 1);
                if (!Double.isFinite(values[row])) {
                    states[WIDTH * groups[row] + NOT_FINITE] = 1;
                }
            }
        }
    }

    /** Knuth's two-sum. */
    private void add(int state, double value, double count) {
        double before = states[state];
        double sum = before + value;
        double added = sum - before;
        states[state] = sum;
        states[state + ERROR] += (before - (sum - added)) + (value - added);
        states[state + COUNT] += count;
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        double[] others = ((FloatingSum) source).states;
        for (int i = 0; i < count; i++) {
            int other = WIDTH * from[i];
            add(WIDTH * into[i], others[other], others[other + COUNT]);
            states[WIDTH * into[i] + ERROR] += others[other + ERROR];
            states[WIDTH * into[i] + NOT_FINITE] += others[other + NOT_FINITE];
        }
    }

    @Override
    public Vector results(int from, int to) {
        VectorBuilder results = VectorBuilder.of(type, to - from);
        for (int state = WIDTH * from; state < WIDTH * to; state += WIDTH) {
            long count = (long) states[state + COUNT];
            // After an infinity the error is NaN.
            double sum = states[state] + (Double.isFinite(states[state + ERROR]) ? states[state + ERROR] : 0);
            if (!Double.isFinite(sum) && states[state + NOT_FINITE] == 0) {
                throw IcebergReadException.data("A sum is out of range for DOUBLE");
            }
            results.append(total.isNull(count) ? null : sum / (double) total.divisor(count));
        }
        return results.build();
    }

    @Override
    public List<Vector> states(int[] groups) {
        return States.columns(states, WIDTH, groups);
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        double[][] others = columns.stream().map(States::doubles).toArray(double[][]::new);
        for (int row = 0; row < rows; row++) {
            add(WIDTH * groups[row], others[0][row], others[COUNT][row]);
            states[WIDTH * groups[row] + ERROR] += others[ERROR][row];
            states[WIDTH * groups[row] + NOT_FINITE] += others[NOT_FINITE][row];
        }
    }
}
