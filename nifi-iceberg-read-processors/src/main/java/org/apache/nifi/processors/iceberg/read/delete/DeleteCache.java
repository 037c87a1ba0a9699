package org.apache.nifi.processors.iceberg.read.delete;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.iceberg.DeleteFile;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Loads each value once, however many threads ask, and lets go of the least recently used beyond a size. One that an open
 * slice still holds is found all the same, so that the heap never has two copies.
 */
public final class DeleteCache {
    private static final int BYTES_PER_ENTRY = 400;

    private final long capacity;
    private final Cancellation cancellation;
    private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Key, WeakReference<Object>> released = new HashMap<>();
    private int sweepAt;
    private long bytes;

    /** One Puffin file holds many deletion vectors. */
    private record Key(
            String location,
            @Nullable Long offset,
            @Nullable List<Integer> keyIds) {}

    private static final class Entry {
        private final FutureTask<Object> task;
        private @Nullable Object value;
        private long bytes;

        private Entry(FutureTask<Object> task) {
            this.task = task;
        }
    }

    public DeleteCache(long capacity, Cancellation cancellation) {
        this.capacity = capacity;
        this.cancellation = cancellation;
    }

    <T> T get(DeleteFile file, Class<T> type, Supplier<T> load, ToLongFunction<T> bytesOf) {
        Key key = new Key(file.location(), file.contentOffset(), file.equalityFieldIds());
        Entry entry = entry(key, load);
        entry.task.run();
        try {
            T value = type.cast(Workers.await(entry.task, cancellation));
            weigh(key, entry, value, () -> BYTES_PER_ENTRY + bytesOf.applyAsLong(value));
            return value;
        } catch (RuntimeException failure) {
            forget(key, entry);
            throw failure;
        }
    }

    private synchronized Entry entry(Key key, Supplier<?> load) {
        WeakReference<Object> reference = released.remove(key);
        Object held = reference == null ? null : reference.get();
        return entries.computeIfAbsent(
                key, unused -> new Entry(new FutureTask<>(() -> held == null ? load.get() : held)));
    }

    /** The newest value stays even if it is too large by itself, as its slice holds it anyway and the next may need it. */
    private synchronized void weigh(Key key, Entry entry, Object value, LongSupplier size) {
        if (entry.bytes > 0 || entries.get(key) != entry) {
            return;
        }
        entry.bytes = size.getAsLong();
        bytes += entry.bytes;
        entry.value = value;
        Iterator<Map.Entry<Key, Entry>> oldestFirst = entries.entrySet().iterator();
        while (bytes > capacity && oldestFirst.hasNext()) {
            Map.Entry<Key, Entry> oldest = oldestFirst.next();
            Object loaded = oldest.getValue().value;
            if (oldest.getValue() != entry && loaded != null) {
                bytes -= oldest.getValue().bytes;
                released.put(oldest.getKey(), new WeakReference<>(loaded));
                oldestFirst.remove();
            }
        }
        if (released.size() > sweepAt) {
            released.values().removeIf(reference -> reference.get() == null);
            sweepAt = 2 * released.size();
        }
    }

    private synchronized void forget(Key key, Entry entry) {
        if (entries.remove(key, entry)) {
            bytes -= entry.bytes;
        }
    }

    public synchronized void clear() {
        entries.clear();
        released.clear();
        bytes = 0;
    }
}
