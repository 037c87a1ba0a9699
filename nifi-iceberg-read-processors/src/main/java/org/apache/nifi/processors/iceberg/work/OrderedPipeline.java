package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Threads that each take an item and prepare a result, which is finished when its turn has come: by that thread if it
 * has, and else by the one that finishes the result before it. So threads seldom wait or wake each other, and most
 * results never leave their processor's cache.
 */
public final class OrderedPipeline<T, R> {
    private static final long WAITING_BYTES_PER_THREAD = 2 << 20;

    private final Job<T, R> job;
    private final Workers workers;
    private final Cancellation cancellation;
    private final Object taking = new Object();
    private final Map<Long, R> waiting = new HashMap<>();
    private long waitingBytes;
    private long taken;
    private long finished;
    private volatile @Nullable Throwable failure;

    public interface Job<T, R> {
        /** One thread's way to prepare results. */
        Function<T, R> newPreparer();

        long bytesOf(R result);

        /** Is called for the results in the order of their items, and for one at a time. */
        void finish(R result);
    }

    private OrderedPipeline(Job<T, R> job, Workers workers, Cancellation cancellation) {
        this.job = job;
        this.workers = workers;
        this.cancellation = cancellation;
    }

    /** Works on this thread too, and leaves the stream open. Once it returns or throws, no thread uses the stream or the job. */
    public static <T, R> void run(Source<T> items, Job<T, R> job, Workers workers, Cancellation cancellation) {
        new OrderedPipeline<>(job, workers, cancellation).run(items);
    }

    private void run(Source<T> items) {
        List<Future<?>> helpers = new ArrayList<>();
        // The helpers start with the second item, so a single one needs no thread.
        work(items, () -> true, () -> {
            while (helpers.size() < workers.parallelism() - 1) {
                helpers.add(workers.submit(
                        Executors.callable(() -> work(items, () -> workers.parallelism() > 1, () -> {}))));
            }
        });
        helpers.forEach(Workers::awaitEnd);
        Throwable thrown = failure;
        if (thrown != null) {
            throw Workers.unchecked(thrown);
        }
    }

    private void work(Source<T> items, BooleanSupplier wanted, Runnable whenSeveral) {
        try {
            Function<T, R> preparer = job.newPreparer();
            while (wanted.getAsBoolean() && awaitRoom()) {
                T item;
                long turn;
                synchronized (taking) {
                    item = failure == null ? items.next() : null;
                    turn = taken++;
                }
                if (item == null) {
                    return;
                }
                if (turn > 0) {
                    whenSeveral.run();
                }
                for (R due = offer(turn, preparer.apply(item)); due != null; due = endTurn()) {
                    cancellation.check();
                    job.finish(due);
                }
            }
        } catch (RuntimeException | Error thrown) {
            fail(thrown);
        }
    }

    /** Returns false after a failure. */
    private synchronized boolean awaitRoom() {
        while (waitingBytes > WAITING_BYTES_PER_THREAD * workers.threads() && failure == null) {
            try {
                wait();
            } catch (InterruptedException interruption) {
                throw Workers.interrupted();
            }
        }
        return failure == null;
    }

    /** Gives the result back if its turn has come, and else keeps it. */
    private synchronized @Nullable R offer(long turn, R result) {
        if (turn == finished && failure == null) {
            return result;
        }
        waiting.put(turn, result);
        waitingBytes += job.bytesOf(result);
        return null;
    }

    /** The next result, if it is waiting. */
    private synchronized @Nullable R endTurn() {
        R next = waiting.remove(++finished);
        if (next == null || failure != null) {
            return null;
        }
        waitingBytes -= job.bytesOf(next);
        notifyAll();
        return next;
    }

    private synchronized void fail(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        }
        notifyAll();
    }
}
