package org.apache.nifi.processors.iceberg.memory;

import java.util.concurrent.atomic.AtomicLong;

/** The point at which the operators of some queries spill, however much the budget has left. */
public final class MemoryPool {
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    public MemoryPool(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    void add(long bytes) {
        usedBytes.addAndGet(bytes);
    }
}
