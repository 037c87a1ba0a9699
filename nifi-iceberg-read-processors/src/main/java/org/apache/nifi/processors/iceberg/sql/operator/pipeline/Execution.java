package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** The threads, the memory and the end of one run of a plan. A failure on one of its threads ends the others. */
public final class Execution implements Cancellation, AutoCloseable {
    private static final long READ_AHEAD_BYTES = 16 << 20;

    private final Workers workers;
    private final Cancellation cancellation;
    private final MemoryPool pool;
    private final MemoryAccount memory;
    private final AtomicReference<@Nullable RuntimeException> end = new AtomicReference<>();

    /** Takes the batches that one thread reads. Their parts come in order, though other threads get those between. */
    public interface Sink {
        void accept(Batch batch, int part);
    }

    public Execution(Workers workers, Cancellation cancellation, MemoryPool pool) {
        this.workers = workers;
        this.cancellation = cancellation;
        this.pool = pool;
        this.memory = new MemoryAccount(pool);
    }

    @Override
    public void check() {
        cancellation.check();
        RuntimeException reason = end.get();
        if (reason != null) {
            throw reason;
        }
    }

    /** An account that ends with the run at the latest. */
    public MemoryAccount account(String purpose) {
        return memory.child(purpose);
    }

    public long memoryLimit() {
        return pool.limitBytes();
    }

    public long freeMemory() {
        return pool.freeBytes();
    }

    public int parallelism() {
        return workers.parallelism();
    }

    /** The batches of all parts in their order, while the next parts are read ahead. */
    public Source<Batch> inOrder(Source<Part> parts) {
        return workers.readAhead(
                parts, part -> part.open().map(Batch::detached), Batch::bytes, READ_AHEAD_BYTES / parallelism(), this);
    }

    /** Reads all parts into one sink for each thread, and closes the stream. */
    public <S extends Sink> List<S> drain(Source<Part> parts, Supplier<S> newSink) {
        return forEach(parts, newSink, (sink, part, number) -> {
            try (Source<Batch> batches = part.open()) {
                for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                    check();
                    sink.accept(batch, number);
                }
            }
        });
    }

    public <T> void forEach(List<T> items, Consumer<T> action) {
        forEach(Source.of(items), () -> action, (task, item, number) -> task.accept(item));
    }

    private <T, S> List<S> forEach(Source<T> items, Supplier<S> newState, Task<S, T> task) {
        try (SharedQueue<T> queue = new SharedQueue<>(items)) {
            List<Future<S>> helpers = new ArrayList<>();
            // A query over one small file, or one that is run again for each outer row, starts no thread.
            for (int thread = 1; thread < queue.available(parallelism()); thread++) {
                helpers.add(workers.submit(() -> work(queue, newState, task)));
            }
            List<S> states = new ArrayList<>();
            states.add(work(queue, newState, task));
            helpers.forEach(helper -> states.add(Workers.await(helper, this)));
            return states;
        }
    }

    private <T, S> S work(SharedQueue<T> queue, Supplier<S> newState, Task<S, T> task) {
        try {
            S state = newState.get();
            for (Numbered<T> next = queue.next(); next != null; next = queue.next()) {
                check();
                task.run(state, next.item(), next.number());
            }
            return state;
        } catch (RuntimeException | Error failure) {
            end.compareAndSet(null, failure instanceof RuntimeException thrown ? thrown : Failures.explain(failure));
            // The first failure is the cause, and any other may be its consequence.
            throw Objects.requireNonNull(end.get());
        }
    }

    @Override
    public void close() {
        end.compareAndSet(null, new CancellationException("The query has ended"));
        memory.close();
    }

    private interface Task<S, T> {
        void run(S state, T item, int number);
    }

    private record Numbered<T>(T item, int number) {}

    private static final class SharedQueue<T> implements Source<Numbered<T>> {
        private final Source<T> items;
        private final Deque<T> ahead = new ArrayDeque<>();
        private int taken;
        private int seen;
        private boolean closed;

        SharedQueue(Source<T> items) {
            this.items = items;
        }

        /** How many items there are, counting no further than wanted. */
        synchronized int available(int wanted) {
            while (seen < wanted && pull()) {
                seen++;
            }
            return seen;
        }

        private boolean pull() {
            T item = closed ? null : items.next();
            return item != null && ahead.add(item);
        }

        @Override
        public synchronized @Nullable Numbered<T> next() {
            return !ahead.isEmpty() || pull() ? new Numbered<>(ahead.remove(), taken++) : null;
        }

        @Override
        public synchronized void close() {
            closed = true;
            items.close();
        }
    }
}
