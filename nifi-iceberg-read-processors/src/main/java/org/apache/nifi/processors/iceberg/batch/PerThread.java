package org.apache.nifi.processors.iceberg.batch;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A value for each of the threads that set one last. Unlike those of a ThreadLocal, they go as soon as their owner does. */
public final class PerThread<T> {
    /** A pool may have many idle threads, which should hold nothing. */
    private static final int MOST_THREADS = Runtime.getRuntime().availableProcessors() + 2;

    private final SequencedMap<Thread, T> values = new LinkedHashMap<>();

    public synchronized @Nullable T get() {
        return values.get(Thread.currentThread());
    }

    public synchronized void set(T value) {
        values.putLast(Thread.currentThread(), value);
        if (values.size() > MOST_THREADS) {
            values.pollFirstEntry();
        }
    }
}
