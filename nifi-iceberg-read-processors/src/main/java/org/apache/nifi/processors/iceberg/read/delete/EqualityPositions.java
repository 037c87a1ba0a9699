package org.apache.nifi.processors.iceberg.read.delete;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;
import org.apache.nifi.processors.iceberg.read.scan.TableAccess;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of a data file that equality deletes hit, where their keys do not fit the memory. It holds as many keys as do
 * fit, and passes over the data file's key columns once for each such set.
 */
final class EqualityPositions {
    private static final long LEAST_SET_BYTES = 1 << 20;

    private final TableAccess table;
    private final DataFile file;
    private final MemoryAccount memory;
    private final RoaringBitmap positions = new RoaringBitmap();
    private KeySet keys = new KeySet();

    private EqualityPositions(TableAccess table, DataFile file, MemoryAccount memory) {
        this.table = table;
        this.file = file;
        this.memory = memory;
    }

    static RoaringBitmap find(TableAccess table, DataFile file, List<DeleteFile> deletes, MemoryAccount memory) {
        EqualityPositions search = new EqualityPositions(table, file, memory);
        deletes.stream()
                .collect(Collectors.groupingBy(delete -> EqualityKey.of(delete, table.fields())))
                .forEach(search::apply);
        search.positions.runOptimize();
        memory.resize(search.positions.getLongSizeInBytes());
        return search.positions;
    }

    private void apply(EqualityKey key, List<DeleteFile> deletes) {
        for (DeleteFile delete : deletes) {
            Sources.forEach(new FileScan(table, FileScan.Request.whole(delete, key.columns())), batch -> {
                if (keys.bytes() > LEAST_SET_BYTES && !memory.hasRoom(2 * keys.bytes())) {
                    pass(key);
                }
                keys.addAll(key.keysOf(batch), batch.size());
                memory.resize(keys.bytes());
            });
        }
        pass(key);
    }

    private void pass(EqualityKey key) {
        EqualityDeletes held = new EqualityDeletes(key, List.of(keys));
        int first = 0;
        try (FileScan scan = new FileScan(table, FileScan.Request.whole(file, key.columns()))) {
            for (Batch batch = scan.next(); batch != null; batch = scan.next()) {
                boolean[] deleted = new boolean[batch.size()];
                held.mark(batch, deleted);
                for (int row = 0; row < deleted.length; row++) {
                    if (deleted[row]) {
                        positions.add(first + row);
                    }
                }
                first += batch.size();
            }
        }
        keys = new KeySet();
        memory.resize(0);
    }
}
