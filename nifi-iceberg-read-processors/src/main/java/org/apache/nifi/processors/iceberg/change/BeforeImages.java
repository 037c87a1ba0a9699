package org.apache.nifi.processors.iceberg.change;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Puts the old row of each update before the new one. It fetches the old rows for as many updates as fit at a time. */
final class BeforeImages {
    private static final int ROW_OVERHEAD_BYTES = 32;

    private final NetChanges changes;
    private final ChangeSide losses;
    private final Types.StructType columns;
    private final ChangeColumns changeColumns;
    private final int updatesAtOnce;
    private RoaringBitmap fetchedNumbers = new RoaringBitmap();
    private @Nullable Batch fetched;

    BeforeImages(
            NetChanges changes, ChangeSide losses, Types.StructType columns, ChangeColumns changeColumns, long budget) {
        this.changes = changes;
        this.losses = losses;
        this.columns = columns;
        this.changeColumns = changeColumns;
        // Builders grow by doubling.
        this.updatesAtOnce =
                Math.clamp(budget / 2 / (changes.deletedRowBytes() + ROW_OVERHEAD_BYTES), 1, Integer.MAX_VALUE);
    }

    /** Takes the batches of the inserts in their order. */
    Batch interleave(ChangeSide.Numbered inserts) {
        BatchBuilder rows = new BatchBuilder(columns, inserts.rows().size());
        List<ChangeType> types = new ArrayList<>();
        for (int row = 0; row < inserts.rows().size(); row++) {
            int update = changes.updateOf(inserts.numbers()[row]);
            if (update >= 0) {
                int number = changes.deleteOf(update);
                if (fetched == null || !fetchedNumbers.contains(number)) {
                    fetched = null;
                    fetched = fetchFrom(update);
                }
                rows.append(fetched, fetchedNumbers.rank(number) - 1);
                types.add(ChangeType.UPDATE_BEFORE);
            }
            rows.append(inserts.rows(), row);
            types.add(update >= 0 ? ChangeType.UPDATE_AFTER : ChangeType.INSERT);
        }
        return changeColumns.add(rows.build(), types::get);
    }

    private Batch fetchFrom(int firstUpdate) {
        int count = Math.min(updatesAtOnce, changes.updates().length - firstUpdate);
        fetchedNumbers = new RoaringBitmap();
        IntStream.range(firstUpdate, firstUpdate + count).map(changes::deleteOf).forEach(fetchedNumbers::add);
        BatchBuilder rows = new BatchBuilder(columns, count);
        try (Source<ChangeSide.Numbered> source =
                losses.select(changes.deletes().withRows(fetchedNumbers), columns)) {
            for (ChangeSide.Numbered some = source.next(); some != null; some = source.next()) {
                for (int row = 0; row < some.rows().size(); row++) {
                    rows.append(some.rows(), row);
                }
            }
        }
        return rows.build();
    }
}
