package org.apache.nifi.processors.iceberg.read.delete;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/**
 * Loads each value once, however many threads ask. Those that no open slice holds are kept while the budget has room, and
 * given up, the least recently used first, when it has not.
 */
public final class DeleteCache implements AutoCloseable {
    private static final int BYTES_PER_ENTRY = 400;
    private static final int SHARE_OF_BUDGET = 4;

    private final Cancellation cancellation;
    private final MemoryAccount memory;
    private final long capacity;
    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    private static final class Entry {
        private final Object key;
        private final MemoryAccount memory;
        private final FutureTask<Object> task;
        private int pins;

        Entry(Object key, MemoryAccount memory, Function<MemoryAccount, ?> load) {
            this.key = key;
            this.memory = memory;
            this.task = new FutureTask<>(() -> {
                Object value = load.apply(memory);
                memory.reserve(BYTES_PER_ENTRY);
                return value;
            });
        }
    }

    public DeleteCache(Resources resources) {
        this.cancellation = resources.cancellation();
        this.memory = resources.memory().cache("deletes", () -> evictDownTo(0));
        this.capacity = resources.memory().limit() / SHARE_OF_BUDGET;
    }

    /** The values that one slice holds. Safe for several threads. */
    final class Pins implements AutoCloseable {
        private final List<Entry> pinned = new ArrayList<>();
        private final MemoryAccount own = memory.child();
        private boolean closed;

        /** For what the slice makes of the values. */
        MemoryAccount memory() {
            return own;
        }

        /** @param load reserves what the value takes */
        <T> T get(Object key, Class<T> type, Function<MemoryAccount, T> load) {
            Entry entry;
            synchronized (DeleteCache.this) {
                if (closed) {
                    throw new CancellationException("The slice is closed");
                }
                entry = entries.computeIfAbsent(key, unused -> new Entry(key, memory.child(), load));
                entry.pins++;
                pinned.add(entry);
            }
            return type.cast(Workers.join(entry.task, cancellation));
        }

        @Override
        public void close() {
            synchronized (DeleteCache.this) {
                closed = true;
                own.close();
                for (Entry entry : pinned) {
                    if (--entry.pins == 0 && entry.task.state() != Future.State.SUCCESS) {
                        entries.remove(entry.key);
                        entry.memory.close();
                    }
                }
                pinned.clear();
                evictDownTo(capacity);
            }
        }
    }

    /** The newest value stays even if it is too large by itself, unless the memory is needed, as the next slice may want it. */
    private synchronized void evictDownTo(long bytes) {
        Iterator<Entry> oldestFirst = entries.values().iterator();
        while (memory.bytes() > bytes && oldestFirst.hasNext()) {
            Entry oldest = oldestFirst.next();
            if (oldest.pins == 0 && (bytes == 0 || oldestFirst.hasNext())) {
                oldest.memory.close();
                oldestFirst.remove();
            }
        }
    }

    @Override
    public synchronized void close() {
        entries.clear();
        memory.close();
    }
}
