package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** Turns the arrays in which accumulators hold a few numbers for each group into columns, and back. */
final class States {
    private States() {}

    /** Groups past the end of the array have zeros. */
    static List<Vector> columns(long[] states, int width, int[] groups) {
        return IntStream.range(0, width)
                .<Vector>mapToObj(word -> {
                    long[] values = new long[groups.length];
                    Arrays.setAll(
                            values, i -> width * groups[i] < states.length ? states[width * groups[i] + word] : 0);
                    return new LongVector(Types.LongType.get(), groups.length, null, values);
                })
                .toList();
    }

    static List<Vector> columns(double[] states, int width, int[] groups) {
        return IntStream.range(0, width)
                .<Vector>mapToObj(word -> {
                    double[] values = new double[groups.length];
                    Arrays.setAll(values, i -> states[width * groups[i] + word]);
                    return new DoubleVector(Types.DoubleType.get(), groups.length, null, values);
                })
                .toList();
    }

    static long[] longs(Vector column) {
        return ((LongVector) column).values();
    }

    static double[] doubles(Vector column) {
        return ((DoubleVector) column).values();
    }
}
