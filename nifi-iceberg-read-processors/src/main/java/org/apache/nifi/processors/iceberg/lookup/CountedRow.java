package org.apache.nifi.processors.iceberg.lookup;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** A stored row, and how many times it was inserted. Each delete takes one off, so a later segment cancels an earlier one's row. */
record CountedRow(Batch batch, int index, long count) {
    static CountedRow at(Batch batch, int index) {
        return new CountedRow(batch, index, ((LongVector) batch.columns().getLast()).values()[index]);
    }

    /** Adds up equal rows, and leaves out those that cancel. */
    static List<CountedRow> net(List<CountedRow> rows) {
        if (rows.size() < 2) {
            return rows;
        }
        Map<ByteBuffer, CountedRow> sums = new LinkedHashMap<>();
        for (CountedRow row : rows) {
            List<Vector> columns = row.batch.columns();
            sums.merge(
                    ByteBuffer.wrap(new RowKeys(columns.subList(0, columns.size() - 1)).key(row.index)),
                    row,
                    (sum, next) -> new CountedRow(sum.batch, sum.index, sum.count + next.count));
        }
        return sums.values().stream().filter(row -> row.count != 0).toList();
    }
}
