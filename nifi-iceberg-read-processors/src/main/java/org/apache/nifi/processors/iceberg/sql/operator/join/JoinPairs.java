package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.ArrayList;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;

/** Rows of a probe batch, each with a row of the build side. */
final class JoinPairs {
    int[] probeRows;
    int[] buildRows;
    int count;

    JoinPairs(int[] probeRows, int[] buildRows, int count) {
        this.probeRows = probeRows;
        this.buildRows = buildRows;
        this.count = count;
    }

    /** Keeps the pairs at these positions, which ascend. */
    void keep(int[] positions) {
        RowSelection kept = new RowSelection(positions, positions.length);
        probeRows = kept.of(probeRows);
        buildRows = kept.of(buildRows);
        count = positions.length;
    }

    /** @param wanted positions among the probe's columns followed by the build's */
    Batch gather(List<Integer> wanted, Batch probe, BuildRowsByKey build) {
        int width = probe.columns().size();
        boolean wholeProbe = isEachRowOnce(probe.size());
        List<Vector> columns = new ArrayList<>(wanted.size());
        for (int column : wanted) {
            if (column >= width) {
                columns.add(build.take(column - width, buildRows, count));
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
