package org.apache.nifi.processors.iceberg.change;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.jspecify.annotations.Nullable;

/** Hands the net changes of some files from the split of one phase to the split of the other, while there is room. */
final class NetChangesCache {
    private static final long KEPT_BYTES = 8 << 20;
    private static final int ENTRY_BYTES = 1024;

    private final Map<String, Slot> slots = new ConcurrentHashMap<>();
    private final MemoryAccount memory;

    NetChangesCache(MemoryAccount memory) {
        this.memory = memory;
    }

    private static final class Slot {
        private @Nullable NetChanges result;
    }

    /** If both splits are read at once, the second waits for the first. */
    NetChanges get(ChangeSplit split, Supplier<NetChanges> compute) {
        String key = new ChangeSplit(Phase.DELETES, split.files()).key();
        Slot slot = slots.computeIfAbsent(key, unused -> new Slot());
        synchronized (slot) {
            NetChanges result = slot.result;
            if (result != null) {
                slot.result = null;
                memory.release(ENTRY_BYTES + result.bytes());
            } else {
                result = compute.get();
                if (memory.bytes() + result.bytes() <= KEPT_BYTES && memory.tryReserve(ENTRY_BYTES + result.bytes())) {
                    slot.result = result;
                    return result;
                }
            }
            slots.remove(key);
            return result;
        }
    }
}
