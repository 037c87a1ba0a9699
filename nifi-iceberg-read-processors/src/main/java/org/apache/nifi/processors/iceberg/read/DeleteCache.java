package org.apache.nifi.processors.iceberg.read;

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

/** Loads each value once, however many threads ask, and forgets the least recently used beyond a size. */
final class DeleteCache {
    private static final int BYTES_PER_ENTRY = 400;

    private final long capacity;
    private final Cancellation cancellation;
    private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    /** One Puffin file holds many deletion vectors. */
    private record Key(
            String location,
            @Nullable Long offset,
            @Nullable List<Integer> keyIds) {}

    private static final class Entry {
        private final FutureTask<Object> task;
        private long bytes;

        private Entry(FutureTask<Object> task) {
            this.task = task;
        }
    }

    DeleteCache(long capacity, Cancellation cancellation) {
        this.capacity = capacity;
        this.cancellation = cancellation;
    }

    <T> T get(DeleteFile file, Class<T> type, Supplier<T> load, ToLongFunction<T> bytesOf) {
        Key key = new Key(file.location(), file.contentOffset(), file.equalityFieldIds());
        Entry entry = entry(key, load);
        entry.task.run();
        try {
            T value = type.cast(Workers.await(entry.task, cancellation));
            weigh(key, entry, () -> BYTES_PER_ENTRY + bytesOf.applyAsLong(value));
            return value;
        } catch (RuntimeException failure) {
            forget(key, entry);
            throw failure;
        }
    }

    private synchronized Entry entry(Key key, Supplier<?> load) {
        return entries.computeIfAbsent(key, unused -> new Entry(new FutureTask<>(load::get)));
    }

    /** The newest value stays even if it is too large by itself, as its slice holds it anyway and the next may need it. */
    private synchronized void weigh(Key key, Entry entry, LongSupplier size) {
        if (entry.bytes > 0 || entries.get(key) != entry) {
            return;
        }
        entry.bytes = size.getAsLong();
        bytes += entry.bytes;
        Iterator<Entry> oldestFirst = entries.values().iterator();
        while (bytes > capacity && oldestFirst.hasNext()) {
            Entry oldest = oldestFirst.next();
            if (oldest != entry && oldest.bytes > 0) {
                bytes -= oldest.bytes;
                oldestFirst.remove();
            }
        }
    }

    private synchronized void forget(Key key, Entry entry) {
        if (entries.remove(key, entry)) {
            bytes -= entry.bytes;
        }
    }

    synchronized void clear() {
        entries.clear();
        bytes = 0;
    }
}
