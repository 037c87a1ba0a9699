package org.apache.nifi.processors.iceberg.work;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Threads that each take an item, prepare it, and finish it when its turn has come. What a thread prepares never leaves
 * its processor's cache, as it would if one thread finished all items.
 */
public final class Turns<T> {
    private final Source<T> items;
    private final Cancellation cancellation;
    private final Object taking = new Object();
    private long taken;
    private long finished;
    private volatile @Nullable Throwable failure;

    /** One thread's work. It is given one item at a time. */
    public interface Task<T> {
        void prepare(T item);

        /** Is called for the items in their order, and for one at a time. */
        void finish(T item);
    }

    private Turns(Source<T> items, Cancellation cancellation) {
        this.items = items;
        this.cancellation = cancellation;
    }

    /** Works on this thread too, and leaves the stream open. Once it returns or throws, no thread uses the stream or a task. */
    public static <T> void run(Source<T> items, Supplier<Task<T>> newTask, Workers workers, Cancellation cancellation) {
        new Turns<>(items, cancellation).run(newTask, workers);
    }

    private void run(Supplier<Task<T>> newTask, Workers workers) {
        List<Future<?>> helpers = new ArrayList<>();
        // The helpers start with the second item, so a single one needs no thread.
        work(newTask, () -> {
            while (helpers.size() < workers.parallelism() - 1) {
                helpers.add(workers.submit(Executors.callable(() -> work(newTask, () -> {}))));
            }
        });
        helpers.forEach(Workers::awaitEnd);
        Throwable thrown = failure;
        if (thrown != null) {
            throw Workers.unchecked(thrown);
        }
    }

    private void work(Supplier<Task<T>> newTask, Runnable whenSeveral) {
        try {
            Task<T> task = newTask.get();
            while (failure == null) {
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
                task.prepare(item);
                if (awaitTurn(turn)) {
                    task.finish(item);
                    endTurn();
                }
            }
        } catch (RuntimeException | Error thrown) {
            fail(thrown);
        }
    }

    private synchronized boolean awaitTurn(long turn) {
        cancellation.check();
        while (finished < turn && failure == null) {
            try {
                wait();
            } catch (InterruptedException interruption) {
                throw Workers.interrupted();
            }
        }
        return failure == null;
    }

    private synchronized void endTurn() {
        finished++;
        notifyAll();
    }

    private synchronized void fail(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        }
        notifyAll();
    }
}
