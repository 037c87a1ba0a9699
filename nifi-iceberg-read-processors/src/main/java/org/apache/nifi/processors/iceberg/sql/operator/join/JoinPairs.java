package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.ArrayList;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;

/** Rows of a probe batch, each with a row of the build side. */
final class JoinPairs {
    final int[] probeRows;
    final int[] buildRows;
    int count;

    JoinPairs(int capacity) {
        probeRows = new int[capacity];
        buildRows = new int[capacity];
    }

    /** Keeps the pairs at these positions, which ascend. */
    void keep(int[] positions) {
        for (int i = 0; i < positions.length; i++) {
            probeRows[i] = probeRows[positions[i]];
            buildRows[i] = buildRows[positions[i]];
        }
        count = positions.length;
    }

    /** @param wanted positions among the probe's columns followed by the build's */
    Batch gather(List<Integer> wanted, Batch probe, List<Vector> build) {
        int width = probe.columns().size();
        boolean wholeProbe = isEachRowOnce(probe.size());
        List<Vector> columns = new ArrayList<>(wanted.size());
        for (int column : wanted) {
            if (column >= width) {
                columns.add(build.get(column - width).take(buildRows, count));
            } else {
                columns.add(
                        wholeProbe ? probe.column(column) : probe.column(column).take(probeRows, count));
            }
        }
        return Vectors.batch(columns, count);
    }

    private boolean isEachRowOnce(int probeSize) {
        boolean same = count == probeSize;
        for (int i = 0; same && i < count; i++) {
            same = probeRows[i] == i;
        }
        return same;
    }
}
