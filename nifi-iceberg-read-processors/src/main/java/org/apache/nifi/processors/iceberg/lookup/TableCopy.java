package org.apache.nifi.processors.iceberg.lookup;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;

/**
 * One snapshot of a table, as the sum of its segments.
 *
 * @param segments the oldest and largest first
 */
record TableCopy(LookupLayout layout, LookupKeys keys, Cursor cursor, List<Segment> segments) {
    TableCopy with(Cursor reached, List<Segment> others) {
        return new TableCopy(layout, keys, reached, List.copyOf(others));
    }

    long rows() {
        return segments.stream().mapToLong(Segment::count).sum();
    }

    String snapshot() {
        Long id = cursor.position().snapshotId();
        return id == null ? "the empty table" : "snapshot " + id;
    }

    /** The rows that have the key. */
    List<CountedRow> find(byte[] key) {
        int hash = LookupLayout.hash(key, key.length);
        List<CountedRow> found = new ArrayList<>(1);
        for (Segment segment : segments) {
            Page page = segment.pageOf(hash);
            Batch rows = null;
            for (int row = 0; page != null && row < page.size(); row++) {
                if (page.hash(row) == hash) {
                    rows = rows == null ? page.rows(layout.stored) : rows;
                    if (Arrays.equals(key, new RowKeys(layout.keyColumns(rows)).key(row))) {
                        found.add(CountedRow.at(rows, row));
                    }
                }
            }
        }
        return CountedRow.net(found);
    }
}
