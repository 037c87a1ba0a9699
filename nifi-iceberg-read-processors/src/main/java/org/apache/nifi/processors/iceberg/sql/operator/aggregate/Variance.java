package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.sql.SqlKind;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/**
 * Variances and covariances, from running means and the sum of products of deviations (Welford; Chan, Golub and LeVeque).
 * Unlike sums of squares these keep their digits when the mean is large. A variance is a covariance of a value with itself.
 */
final class Variance implements Accumulator.Folding {
    private static final int WIDTH = 4;
    private static final int FIRST_MEAN = 1;
    private static final int SECOND_MEAN = 2;
    private static final int PRODUCTS = 3;

    private final SqlKind function;
    private final Type type;
    private final MemoryAccount memory;
    private double[] states = {};

    Variance(SqlKind function, Type type, MemoryAccount memory) {
        this.function = function;
        this.type = type;
        this.memory = memory;
    }

    @Override
    public void grow(int groups) {
        states = memory.grow(states, (long) WIDTH * groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int rows) {
        boolean[] nulls = NumericArguments.anyNull(arguments, rows);
        double[] first =
                NumericArguments.doubles(function == SqlKind.REGR_SXX ? arguments.getLast() : arguments.getFirst());
        double[] second = arguments.size() == 1 || function == SqlKind.REGR_SXX || function == SqlKind.REGR_SYY
                ? first
                : NumericArguments.doubles(arguments.getLast());
        for (int row = 0; row < rows; row++) {
            if (nulls == null || !nulls[row]) {
                boolean finite = Double.isFinite(first[row]) && Double.isFinite(second[row]);
                add(WIDTH * groups[row], 1, first[row], second[row], finite ? 0 : Double.NaN);
            }
        }
    }

    private void add(int state, double count, double firstMean, double secondMean, double products) {
        double before = states[state];
        double share = count / (before + count);
        double firstShift = firstMean - states[state + FIRST_MEAN];
        double secondShift = secondMean - states[state + SECOND_MEAN];
        states[state] += count;
        states[state + FIRST_MEAN] += firstShift * share;
        states[state + SECOND_MEAN] += secondShift * share;
        states[state + PRODUCTS] += products + before * share * firstShift * secondShift;
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        double[] others = ((Variance) source).states;
        for (int i = 0; i < count; i++) {
            int other = WIDTH * from[i];
            if (others[other] > 0) {
                add(
                        WIDTH * into[i],
                        others[other],
                        others[other + FIRST_MEAN],
                        others[other + SECOND_MEAN],
                        others[other + PRODUCTS]);
            }
        }
    }

    @Override
    public Vector results(int from, int to) {
        VectorBuilder results = VectorBuilder.of(type, to - from);
        for (int state = WIDTH * from; state < WIDTH * to; state += WIDTH) {
            double divisor =
                    switch (function) {
                        case VAR_SAMP, STDDEV_SAMP, COVAR_SAMP -> states[state] - 1;
                        case REGR_SXX, REGR_SYY -> Math.min(states[state], 1);
                        default -> states[state];
                    };
            results.append(divisor > 0 ? result(states[state + PRODUCTS] / divisor) : null);
        }
        return results.build();
    }

    private Object result(double variance) {
        double value =
                function == SqlKind.STDDEV_POP || function == SqlKind.STDDEV_SAMP ? Math.sqrt(variance) : variance;
        return NumericArguments.isFloating(type)
                ? value
                : NumericArguments.quotient(BigDecimal.valueOf(value), 1, type, function.name());
    }

    @Override
    public List<Vector> states(int[] groups) {
        return States.columns(states, WIDTH, groups);
    }

    @Override
    public void restore(int[] groups, List<Vector> columns, int rows) {
        double[][] others = columns.stream().map(States::doubles).toArray(double[][]::new);
        for (int row = 0; row < rows; row++) {
            if (others[0][row] > 0) {
                add(
                        WIDTH * groups[row],
                        others[0][row],
                        others[FIRST_MEAN][row],
                        others[SECOND_MEAN][row],
                        others[PRODUCTS][row]);
            }
        }
    }
}
