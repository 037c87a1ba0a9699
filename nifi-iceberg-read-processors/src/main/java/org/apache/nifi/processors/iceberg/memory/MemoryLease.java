package org.apache.nifi.processors.iceberg.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** What one run has of the budget. Safe for several threads. */
public final class MemoryLease implements AutoCloseable {
    /** What a read holds without asking: the least read-ahead, the batches on their way, and the encoders' blocks. */
    private static final long FLOOR_PER_RUN = 4L << 20;

    private static final long FLOOR_PER_THREAD = 6L << 20;

    final MemoryBudget budget;
    final Cancellation cancellation;
    final Monitor monitor;
    long floor;
    volatile long essential;
    long elastic;
    long releases;

    private final MemoryAccount essentials;
    private final MemoryAccount elastics;
    private final AtomicLong waitedNanos = new AtomicLong();

    MemoryLease(MemoryBudget budget, Cancellation cancellation, Monitor monitor) {
        this.budget = budget;
        this.cancellation = cancellation;
        this.monitor = monitor;
        essentials = new MemoryAccount(this, false);
        elastics = new MemoryAccount(this, true);
    }

    /** Waits for the run's turn to read with so many threads, unless it has it. */
    public void admit(int threads) {
        if (!isAdmitted()) {
            budget.admit(this, Math.min(FLOOR_PER_RUN + FLOOR_PER_THREAD * threads, budget.limit() / 4));
        }
    }

    public boolean isAdmitted() {
        synchronized (budget) {
            return floor > 0;
        }
    }

    /** Gives up the run's turn. */
    public void leave() {
        synchronized (budget) {
            budget.change(this, -floor, 0, 0);
        }
    }

    /**
     * For what cannot do with less.
     *
     * @param purpose how an error names the holder, such as {@code "a Parquet page"}
     */
    public MemoryAccount essential(String purpose) {
        return essentials.child(purpose);
    }

    /** For what asks whether there is room, and spills or does with less if there is not. */
    public MemoryAccount elastic(String purpose) {
        return elastics.child(purpose);
    }

    /** An elastic account whose holder is told to empty it when another needs the memory, on any thread. */
    public MemoryAccount cache(String purpose, Runnable evict) {
        MemoryAccount cache = elastics.child(purpose);
        budget.addCache(cache, evict);
        return cache;
    }

    /** Whether the run should keep to one thread. */
    public boolean isTight() {
        return budget.isShort() || essential > budget.limit() / 4;
    }

    public Monitor monitor() {
        return monitor;
    }

    public long limit() {
        return budget.limit();
    }

    public long waitedNanos() {
        return waitedNanos.get();
    }

    void addWait(long nanos) {
        waitedNanos.addAndGet(nanos);
    }

    long charged() {
        return Math.max(floor, essential) + elastic;
    }

    long growthBy(long bytes, boolean isElastic) {
        return isElastic ? bytes : Math.max(floor, essential + bytes) + elastic - charged();
    }

    @Override
    public void close() {
        essentials.close();
        elastics.close();
        leave();
    }
}
