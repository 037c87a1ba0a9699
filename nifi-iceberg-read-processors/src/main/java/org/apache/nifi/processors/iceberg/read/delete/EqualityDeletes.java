package org.apache.nifi.processors.iceberg.read.delete;

import java.util.ArrayList;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/** The deleted keys of the equality delete files that have the same key columns. */
record EqualityDeletes(EqualityKey key, List<KeySet> sets) {
    /** Streaming writers leave hundreds of small files, and one lookup for each row is faster than hundreds. */
    static EqualityDeletes of(EqualityKey key, List<KeySet> sets, long dataRows, MemoryAccount memory) {
        if (sets.size() <= 2) {
            return new EqualityDeletes(key, sets);
        }
        KeySet merged = new KeySet();
        List<KeySet> kept = new ArrayList<>(List.of(merged));
        for (KeySet set : sets) {
            if (set.size() <= dataRows
                    && merged.bytes() + set.bytes() <= memory.room() / 8
                    && memory.tryReserve(set.bytes())) {
                merged.addAll(set);
            } else {
                kept.add(set);
            }
        }
        return new EqualityDeletes(key, kept);
    }

    void mark(Batch keyColumns, boolean[] deleted) {
        RowKeys keys = key.keysOf(keyColumns);
        for (int row = 0; row < deleted.length; row++) {
            int length = keys.encode(row);
            int hash = KeySet.hash(keys.buffer(), 0, length);
            for (int set = 0; set < sets.size() && !deleted[row]; set++) {
                deleted[row] = sets.get(set).contains(keys.buffer(), length, hash);
            }
        }
    }
}
