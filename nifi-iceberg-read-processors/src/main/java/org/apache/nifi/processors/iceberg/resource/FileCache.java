package org.apache.nifi.processors.iceberg.resource;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.jspecify.annotations.Nullable;

/**
 * What one processor has made of files that never change, such as manifests and footers. It lasts from a start to a stop, and so
 * only ever serves the sign-in that has read them. Safe for several threads.
 */
public final class FileCache implements AutoCloseable {
    public static final FileCache NONE = new FileCache(new MemoryBudget(0));

    private static final int BYTES_PER_ENTRY = 400;

    /** The caches of all processors together leave the rest of the room to the runs. */
    private static final int SHARE_OF_ROOM = 4;

    private final MemoryLease lease;
    private final MemoryAccount memory;
    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    private record Entry(Object value, long bytes) {}

    public FileCache(MemoryBudget budget) {
        lease = budget.lease(Cancellation.NEVER, Monitor.NONE);
        memory = lease.cache("cached metadata", this::clear);
    }

    /** Nothing larger is kept. */
    public long mostBytes() {
        return memory.mostRoom() / SHARE_OF_ROOM / 4;
    }

    public synchronized <T> @Nullable T find(Object key, Class<T> type) {
        Entry entry = entries.get(key);
        return entry == null ? null : type.cast(entry.value());
    }

    /** Keeps it if there is room, if need be in the place of what was used least recently. */
    public synchronized void keep(Object key, Object value, long valueBytes) {
        long bytes = BYTES_PER_ENTRY + valueBytes;
        if (bytes > mostBytes()) {
            return;
        }
        Entry replaced = entries.remove(key);
        memory.release(replaced == null ? 0 : replaced.bytes());
        long freed = 0;
        for (Iterator<Entry> oldest = entries.values().iterator();
                freed < bytes && !hasRoom(bytes) && oldest.hasNext();
                oldest.remove()) {
            long size = oldest.next().bytes();
            memory.release(size);
            freed += size;
        }
        if ((freed >= bytes || hasRoom(bytes)) && memory.tryReserve(bytes)) {
            entries.put(key, new Entry(value, bytes));
        }
    }

    private boolean hasRoom(long bytes) {
        return memory.mostRoom() - memory.room() + bytes <= memory.mostRoom() / SHARE_OF_ROOM;
    }

    private synchronized void clear() {
        entries.clear();
        memory.releaseAll();
    }

    @Override
    public synchronized void close() {
        entries.clear();
        memory.close();
        lease.close();
    }
}
