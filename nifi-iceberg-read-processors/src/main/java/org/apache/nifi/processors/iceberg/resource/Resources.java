package org.apache.nifi.processors.iceberg.resource;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.spill.Spills;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.ReadAhead;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.apache.nifi.processors.iceberg.work.Workers;

/** What one run has of the threads, the memory and the disk that all share, and what tells it to end. */
public record Resources(Workers workers, Cancellation cancellation, MemoryLease memory, Spills spills, FileCache cache)
        implements Cancellation, AutoCloseable {
    /** Rows that wait in a small heap outlive its young collections, and only full ones then keep up with them. */
    private static final int READ_AHEAD_SHARE = 64;

    public static Resources open(
            int threads, MemoryBudget budget, SpillFolder folder, Cancellation cancellation, Monitor monitor) {
        MemoryLease memory = budget.lease(cancellation, monitor);
        return new Resources(
                new Workers(threads, memory::isTight),
                cancellation,
                memory,
                new Spills(folder, monitor),
                FileCache.NONE);
    }

    /** The same, with what earlier runs have left in a cache. */
    public Resources with(FileCache kept) {
        return new Resources(workers, cancellation, memory, spills, kept);
    }

    @Override
    public void check() {
        cancellation.check();
    }

    /**
     * A {@link ReadAhead} whose buffers come out of what the budget can spare.
     *
     * @param mostBytes for each part, if the budget is large
     */
    public <T, R> Source<R> readAhead(Source<T> parts, ReadAhead.Job<T, R> job, long mostBytes, Cancellation end) {
        AtomicReference<Runnable> giveWay = new AtomicReference<>(() -> {});
        MemoryAccount buffers =
                memory.cache("reading ahead", () -> giveWay.get().run());
        // Nothing is read ahead while the run keeps to one thread.
        giveWay.set(() -> {
            if (memory.isTight()) {
                buffers.releaseAll();
            }
        });
        long wanted = Math.min(mostBytes, memory.limit() / READ_AHEAD_SHARE) * workers.threads();
        LongSupplier capacity = () ->
                (buffers.bytes() > 0 || workers.parallelism() == 1 ? buffers.bytes() : buffers.reserveUpTo(wanted))
                        / workers.threads();
        return Sources.whenClosed(new ReadAhead<>(workers, parts, job, capacity, end), buffers::close);
    }

    @Override
    public void close() {
        try (memory;
                spills) {
            workers.close();
        }
    }
}
