package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.Spills;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.ReadAhead;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** The threads, the memory and the end of one run of a plan. A failure on one of its threads ends the others. */
public final class Execution implements Cancellation, AutoCloseable {
    private static final long READ_AHEAD_BYTES = 16 << 20;

    private final Resources resources;
    private final Workers workers;
    private final MemoryAccount memory;
    private final Spills spills;
    private final AtomicReference<@Nullable RuntimeException> end;

    /** Takes the batches that one thread reads. Their parts come in order, though other threads get those between. */
    public interface Sink {
        void accept(Batch batch, int part);
    }

    /** @param pool says when the operators spill, however much memory is free */
    public Execution(Resources resources, MemoryPool pool) {
        this.resources = resources;
        this.workers = resources.workers();
        this.memory = resources.memory().elastic("a query").within(pool);
        this.spills = resources.spills().child();
        this.end = new AtomicReference<>();
    }

    private Execution(Execution whole, LongConsumer onSpill) {
        this.resources = whole.resources;
        this.workers = whole.workers;
        this.memory = whole.memory.child();
        this.spills = whole.spills.child(onSpill);
        this.end = whole.end;
    }

    /** The same run, whose memory and spilled bytes are also counted apart. */
    Execution part(LongConsumer onSpill) {
        return new Execution(this, onSpill);
    }

    MemoryAccount memory() {
        return memory;
    }

    @Override
    public void check() {
        resources.check();
        RuntimeException reason = end.get();
        if (reason != null) {
            throw reason;
        }
    }

    /**
     * It ends with the run at the latest.
     *
     * @param purpose such as {@code "a join"}
     */
    public Workspace workspace(String purpose) {
        return new Workspace(this, memory.child(purpose), spills.child());
    }

    public int parallelism() {
        return workers.threads();
    }

    /** The batches of all parts in their order, while the next parts are read ahead. */
    public Source<Batch> inOrder(Source<Part> parts) {
        ReadAhead.Job<Part, Batch> job = new ReadAhead.Job<>() {
            @Override
            public Source<Batch> open(Part part) {
                return part.open().map(Batch::detached);
            }

            @Override
            public long bytesOf(Batch batch) {
                return batch.bytes();
            }

            @Override
            public boolean mayOpenEarly(Part part) {
                return !part.followsOthers();
            }
        };
        return resources.readAhead(parts, job, READ_AHEAD_BYTES / parallelism(), this);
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
            List<RunnableFuture<S>> helpers = new ArrayList<>();
            // A query over one small file, or one that is run again for each outer row, starts no thread.
            for (int thread = 1; thread < queue.available(parallelism()); thread++) {
                helpers.add(workers.submit(() -> work(queue, newState, task, () -> workers.parallelism() > 1)));
            }
            List<S> states = new ArrayList<>();
            states.add(work(queue, newState, task, () -> true));
            helpers.forEach(helper -> states.add(Workers.join(helper, this)));
            return states;
        }
    }

    private <T, S> S work(SharedQueue<T> queue, Supplier<S> newState, Task<S, T> task, BooleanSupplier wanted) {
        try {
            S state = newState.get();
            while (wanted.getAsBoolean()) {
                Numbered<T> next = queue.next();
                if (next == null) {
                    break;
                }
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
        spills.close();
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
