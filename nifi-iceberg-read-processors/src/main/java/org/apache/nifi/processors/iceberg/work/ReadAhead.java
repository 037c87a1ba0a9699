package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the items of {@code parts.flatMap(open)} in the same order, while several parts are read ahead. A worker leaves a part
 * whose buffer is full, so a stream that nobody reads holds no thread. The consumer reads a part that no worker is reading.
 */
public final class ReadAhead<T, R> implements Source<R> {
    private final Workers workers;
    private final Source<T> parts;
    private final Job<T, R> job;
    private final LongSupplier capacities;
    private final Cancellation cancellation;
    private final Deque<Buffer> buffers = new ArrayDeque<>();

    /** The first item shows whether the memory allows several parts at once. */
    private boolean begun;

    public interface Job<T, R> {
        /** The stream is used by one thread at a time, but not always by the same. */
        Source<R> open(T part);

        long bytesOf(R item);

        /** False for a part that would wait for those before it. */
        default boolean mayOpenEarly(T part) {
            return true;
        }

        /** True if reading is mostly waiting for storage. */
        default boolean waitsForStorage() {
            return false;
        }
    }

    /** @param capacities is asked for each part about how many bytes of items it may hold */
    public ReadAhead(
            Workers workers, Source<T> parts, Job<T, R> job, LongSupplier capacities, Cancellation cancellation) {
        this.workers = workers;
        this.parts = parts;
        this.job = job;
        this.capacities = capacities;
        this.cancellation = cancellation;
    }

    @Override
    public @Nullable R next() {
        while (true) {
            addParts(begun || job.waitsForStorage() ? workers.parallelism() : 1);
            Buffer first = buffers.peek();
            if (first == null) {
                return null;
            }
            R item = first.take();
            if (item != null) {
                begun = true;
                addParts(workers.parallelism());
                return item;
            }
            buffers.remove();
            begun = true;
        }
    }

    private void addParts(int count) {
        while (buffers.size() < count) {
            T part = parts.next();
            if (part == null) {
                return;
            }
            Buffer buffer = new Buffer(part);
            buffers.add(buffer);
            if (buffers.size() > 1 && job.mayOpenEarly(part)) {
                buffer.refill();
            }
        }
    }

    @Override
    public void close() {
        try (parts) {
            for (Buffer buffer = buffers.poll(); buffer != null; buffer = buffers.poll()) {
                buffer.close();
            }
        }
    }

    private record Sized<R>(R item, long bytes) {}

    private final class Buffer {
        private final Source<R> source;
        private final long capacity = capacities.getAsLong();
        private final Deque<Sized<R>> items = new ArrayDeque<>();
        private long bytes;
        private boolean submitted;
        private boolean reading;
        private boolean ended;
        private boolean closed;
        private @Nullable Throwable failure;

        Buffer(T part) {
            source = Source.<T>of(List.of(part)).flatMap(job::open);
        }

        @Nullable
        R take() {
            while (true) {
                synchronized (this) {
                    while (items.isEmpty() && reading) {
                        pause();
                    }
                    Sized<R> first = items.poll();
                    if (first != null) {
                        bytes -= first.bytes();
                        refill();
                        return first.item();
                    }
                    if (failure != null) {
                        throw Workers.unchecked(failure);
                    }
                    if (ended) {
                        return null;
                    }
                    reading = true;
                }
                readItem();
                stopReading();
            }
        }

        synchronized void refill() {
            if (!submitted && !reading && !ended && bytes <= capacity / 2 && workers.parallelism() > 1) {
                submitted = true;
                Callable<Object> task = Executors.callable(this::fill);
                if (job.waitsForStorage()) {
                    workers.prefetch(task);
                } else {
                    workers.submit(task);
                }
            }
        }

        private void fill() {
            synchronized (this) {
                submitted = false;
                if (reading || ended || closed) {
                    return;
                }
                reading = true;
            }
            boolean more = true;
            while (more) {
                more = readItem() && workers.parallelism() > 1;
            }
            stopReading();
        }

        /** Returns whether there is room for another. */
        private boolean readItem() {
            try {
                R item = source.next();
                return add(item == null ? null : new Sized<>(item, job.bytesOf(item)));
            } catch (RuntimeException | Error thrown) {
                synchronized (this) {
                    failure = thrown;
                    return add(null);
                }
            }
        }

        private synchronized boolean add(@Nullable Sized<R> item) {
            if (item == null) {
                ended = true;
            } else if (!closed) {
                items.add(item);
                bytes += item.bytes();
            }
            notifyAll();
            return !ended && !closed && bytes < capacity;
        }

        private void stopReading() {
            boolean abandoned;
            synchronized (this) {
                reading = false;
                abandoned = closed;
                notifyAll();
            }
            if (abandoned) {
                source.close();
            }
        }

        private void pause() {
            cancellation.check();
            try {
                wait(Workers.POLL_MILLIS);
            } catch (InterruptedException interruption) {
                throw Workers.interrupted();
            }
        }

        /** A worker that is reading the stream closes it when it is done. */
        void close() {
            boolean idle;
            synchronized (this) {
                closed = true;
                items.clear();
                idle = !reading;
            }
            if (idle) {
                source.close();
            }
        }
    }
}
