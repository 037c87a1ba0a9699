package org.apache.nifi.processors.iceberg.work;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.error.Failures;

/**
 * One run's use of the {@link SharedThreads}. Whoever needs the result of a task that has not begun runs it, so nothing waits
 * for a thread, and stages that depend on each other cannot deadlock. Each stage keeps itself to {@link #parallelism()} tasks.
 */
public final class Workers implements AutoCloseable {
    static final long POLL_MILLIS = 50;
    private static final long CLOSING_MILLIS = 500;

    private final int threads;
    private final BooleanSupplier shortOfMemory;
    private final Set<Task<?>> unfinished = new HashSet<>();
    private int running;
    private boolean closed;

    public Workers(int threads) {
        this(threads, () -> false);
    }

    public Workers(int threads, BooleanSupplier shortOfMemory) {
        this.threads = threads;
        this.shortOfMemory = shortOfMemory;
    }

    /** The threads that the run has asked for. */
    public int threads() {
        return threads;
    }

    /** The threads that it should use now. */
    public int parallelism() {
        return threads > 1 && shortOfMemory.getAsBoolean() ? 1 : threads;
    }

    /** A task that computes. */
    public <T> RunnableFuture<T> submit(Callable<T> task) {
        return start(task, SharedThreads.WORKERS);
    }

    /** A task that waits for storage, and whose result is not needed yet. */
    public <T> RunnableFuture<T> prefetch(Callable<T> task) {
        return start(task, SharedThreads.PREFETCHERS);
    }

    /** A task that begins at once. The caller bounds how many there are. */
    public <T> Future<T> spawn(Callable<T> task) {
        return start(task, SharedThreads.CALLS);
    }

    private <T> RunnableFuture<T> start(Callable<T> work, Executor pool) {
        Task<T> task = new Task<>(work);
        synchronized (this) {
            if (closed) {
                throw new CancellationException("The run has ended");
            }
            unfinished.add(task);
        }
        pool.execute(task::runOnPool);
        return task;
    }

    private final class Task<T> extends FutureTask<T> {
        Task(Callable<T> work) {
            super(work);
        }

        void runOnPool() {
            count(1);
            try {
                run();
            } finally {
                count(-1);
            }
        }

        @Override
        protected void done() {
            synchronized (Workers.this) {
                unfinished.remove(this);
            }
        }
    }

    private synchronized void count(int change) {
        running += change;
        notifyAll();
    }

    /** Runs a call that may block on another thread, so that the caller can leave it behind when it is cancelled. */
    public <T> T call(Callable<T> task, Cancellation cancellation) {
        return await(spawn(task), cancellation);
    }

    /** Like {@link #call}. What the task opens for a caller that has left it behind is closed. */
    public <T extends AutoCloseable> T open(Callable<T> task, Cancellation cancellation) {
        CompletableFuture<T> handed = new CompletableFuture<>();
        try {
            return call(
                    () -> {
                        T opened = task.call();
                        if (!handed.complete(opened)) {
                            opened.close();
                        }
                        return opened;
                    },
                    cancellation);
        } catch (RuntimeException | Error leaving) {
            if (!handed.cancel(false)) {
                try {
                    handed.join().close();
                } catch (Exception closing) {
                    leaving.addSuppressed(closing);
                }
            }
            throw leaving;
        }
    }

    /** Like {@link #join}, for a task that may block: it runs where the caller can leave it behind. */
    public <T> T joinBlocking(RunnableFuture<T> task, Cancellation cancellation) {
        if (SharedThreads.mayBlock()) {
            task.run();
        } else if (!task.isDone()) {
            spawn(Executors.callable(task));
        }
        return await(task, cancellation);
    }

    /** Runs tasks that wait for storage side by side, the first on this thread. Unless the run ends meanwhile, all have ended when it returns or throws. */
    public void runAll(List<Runnable> tasks, Cancellation cancellation) {
        List<RunnableFuture<Object>> all = new ArrayList<>();
        for (Runnable task : tasks) {
            Callable<Object> work = Executors.callable(task);
            all.add(all.isEmpty() || parallelism() == 1 ? new FutureTask<>(work) : prefetch(work));
        }
        all.forEach(RunnableFuture::run);
        all.forEach(Workers::awaitEnd);
        all.forEach(task -> await(task, cancellation));
    }

    /** Applies a function on several threads, and gives the results in the order of the input. */
    public <T, R> Source<R> map(Source<T> input, Function<? super T, R> function, Cancellation cancellation) {
        return threads == 1 ? input.map(function::apply) : new ParallelMap<>(this, input, function, cancellation);
    }

    /** The task's result. It runs here unless it has begun. */
    public static <T> T join(RunnableFuture<T> task, Cancellation cancellation) {
        task.run();
        return await(task, cancellation);
    }

    /** Waits for a task that has begun, and throws what it threw. */
    public static <T> T await(Future<T> task, Cancellation cancellation) {
        while (true) {
            try {
                return task.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                cancellation.check();
            } catch (InterruptedException interruption) {
                throw interrupted();
            } catch (ExecutionException failure) {
                throw unchecked(Objects.requireNonNullElse(failure.getCause(), failure));
            }
        }
    }

    /** Runs a task or waits until it has ended, whatever its outcome. For tasks that report their failures in another way. */
    public static void awaitEnd(Future<?> task) {
        if (task instanceof Runnable unstarted) {
            unstarted.run();
        }
        try {
            task.get();
        } catch (ExecutionException | CancellationException reportedElsewhere) {
            // The caller has this failure already, or the one that came first.
        } catch (InterruptedException interruption) {
            throw interrupted();
        }
    }

    /** Keeps the thread's interrupt, and returns the exception that ends its work. */
    public static CancellationException interrupted() {
        Thread.currentThread().interrupt();
        return new CancellationException("Interrupted");
    }

    static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        // Left unexplained, since only the caller knows what was being read.
        return switch (failure) {
            case RuntimeException unchecked -> unchecked;
            case IOException io -> new UncheckedIOException(io);
            default -> Failures.explain(failure);
        };
    }

    @Override
    public void close() {
        List<Task<?>> tasks;
        synchronized (this) {
            closed = true;
            tasks = List.copyOf(unfinished);
        }
        tasks.forEach(task -> task.cancel(true));
        awaitIdle();
    }

    /** A task that is stuck in a socket read ends with that socket. Nobody waits for it. */
    private synchronized void awaitIdle() {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CLOSING_MILLIS);
        try {
            while (running > 0 && System.nanoTime() < deadline) {
                wait(POLL_MILLIS);
            }
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }
}
