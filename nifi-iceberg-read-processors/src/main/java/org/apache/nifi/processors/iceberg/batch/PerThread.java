package org.apache.nifi.processors.iceberg.batch;

import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A value for each thread. Unlike those of a ThreadLocal, the values go as soon as their owner does. */
public final class PerThread<T> {
    private final Map<Thread, T> values = new WeakHashMap<>();

    public synchronized @Nullable T get() {
        return values.get(Thread.currentThread());
    }

    public synchronized void set(T value) {
        values.put(Thread.currentThread(), value);
    }
}
