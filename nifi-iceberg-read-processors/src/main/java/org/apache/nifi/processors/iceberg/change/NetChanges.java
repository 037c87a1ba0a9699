package org.apache.nifi.processors.iceberg.change;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.plan.scan.StepColumns;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of two sides that are left when equal rows have cancelled each other.
 *
 * @param deletes without those that belong to an update
 * @param inserts with those that belong to an update
 * @param updates the number of each updating insert in the upper half and of its delete in the lower, ascending
 * @param deletedRowBytes the mean size of a deleted row
 */
record NetChanges(ChangeSide.Selection deletes, ChangeSide.Selection inserts, long[] updates, long deletedRowBytes) {
    /**
     * Reads both sides in step. A rewrite mostly keeps the order of its rows, so each meets its twin at once and only the
     * real changes pile up. Every decision is made row by row, so the result does not depend on the sizes of batches.
     */
    static NetChanges of(
            ChangeSide losses, ChangeSide gains, Types.StructType wholeRow, long budget, Resources resources) {
        try (SpillingKeyTable table = new SpillingKeyTable(SpillingKeyTable.Mode.CANCEL, budget, resources);
                KeyCursor lost = new KeyCursor(losses, wholeRow);
                KeyCursor gained = new KeyCursor(gains, wholeRow)) {
            boolean onGains = false;
            boolean otherEnded = false;
            while (true) {
                KeyCursor cursor = onGains ? gained : lost;
                byte[] key = cursor.next();
                if (key == null && otherEnded) {
                    break;
                }
                if (key == null) {
                    otherEnded = true;
                    onGains = !onGains;
                } else if (!table.add(key, Occurrences.mark(cursor.row(), onGains)) && !otherEnded) {
                    // A side that finds its twins is behind, and goes on until it does not.
                    onGains = !onGains;
                }
            }
            RoaringBitmap deletes = new RoaringBitmap();
            RoaringBitmap inserts = new RoaringBitmap();
            LongAdder deletedBytes = new LongAdder();
            table.drain((key, rows) -> {
                boolean gain = Occurrences.isGain(rows.get(0));
                rows.forEach(mark -> (gain ? inserts : deletes).add(Occurrences.rowOf(mark)));
                deletedBytes.add(gain ? 0 : key.length * rows.count());
            });
            return new NetChanges(
                    new ChangeSide.Selection(deletes, lost.fileStarts()),
                    new ChangeSide.Selection(inserts, gained.fileStarts()),
                    new long[0],
                    deletedBytes.sum() / Math.max(1, deletes.getCardinality()));
        }
    }

    /**
     * Pairs the keys that have exactly one delete and one insert. With more, an UPDATE by that key would hit the wrong
     * rows, or none once a DELETE has taken them all.
     */
    NetChanges paired(ChangeSide losses, ChangeSide gains, Types.StructType key, long budget, Resources resources) {
        if (deletes.rows().isEmpty() || inserts.rows().isEmpty()) {
            return this;
        }
        try (SpillingKeyTable table = new SpillingKeyTable(SpillingKeyTable.Mode.COLLECT, budget, resources)) {
            boolean byRowId = key.equals(StepColumns.ROW_ID);
            collect(losses.select(deletes, key), false, byRowId, table);
            collect(gains.select(inserts, key), true, byRowId, table);
            RoaringBitmap unpaired = deletes.rows().clone();
            LongStream.Builder pairs = LongStream.builder();
            table.drain((unused, rows) -> {
                if (rows.count() == 2 && !Occurrences.isGain(rows.get(0)) && Occurrences.isGain(rows.get(1))) {
                    int delete = Occurrences.rowOf(rows.get(0));
                    unpaired.remove(delete);
                    pairs.add((long) Occurrences.rowOf(rows.get(1)) << Integer.SIZE | delete);
                }
            });
            long[] sorted = pairs.build().toArray();
            Arrays.sort(sorted);
            return new NetChanges(deletes.withRows(unpaired), inserts, sorted, deletedRowBytes);
        }
    }

    private static void collect(
            Source<ChangeSide.Numbered> rows, boolean gained, boolean byRowId, SpillingKeyTable table) {
        try (rows) {
            for (ChangeSide.Numbered some = rows.next(); some != null; some = rows.next()) {
                RowKeys keys = new RowKeys(some.rows().columns());
                for (int row = 0; row < some.rows().size(); row++) {
                    if (!byRowId || !some.rows().column(0).isNull(row)) {
                        table.add(keys.key(row), Occurrences.mark(some.numbers()[row], gained));
                    }
                }
            }
        }
    }

    /** The index of the update that an insert belongs to, or -1. */
    int updateOf(int insert) {
        int found = Arrays.binarySearch(updates, (long) insert << Integer.SIZE);
        int index = found >= 0 ? found : -found - 1;
        return index < updates.length && updates[index] >>> Integer.SIZE == insert ? index : -1;
    }

    int deleteOf(int update) {
        return (int) updates[update];
    }

    long bytes() {
        return deletes.rows().getLongSizeInBytes()
                + inserts.rows().getLongSizeInBytes()
                + (long) Long.BYTES * updates.length;
    }
}
