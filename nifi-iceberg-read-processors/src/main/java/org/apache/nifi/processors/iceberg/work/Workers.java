package org.apache.nifi.processors.iceberg.work;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.nifi.processors.iceberg.error.Failures;

/**
 * The threads of one trigger. The pool is unbounded, so that stages which wait for each other cannot deadlock; each
 * stage keeps itself to {@link #parallelism()} tasks.
 */
public final class Workers implements AutoCloseable {
    static final long POLL_MILLIS = 50;
    private static final long SHUTDOWN_SECONDS = 3;

    private final ExecutorService executor;
    private final int parallelism;

    public Workers(String name, int parallelism) {
        this.parallelism = parallelism;
        this.executor = Executors.newCachedThreadPool(task -> {
            Thread thread = Thread.ofPlatform().name(name).daemon().unstarted(task);
            // Iceberg and Hadoop find classes through this loader, and NiFi sets it only on its own threads.
            thread.setContextClassLoader(Workers.class.getClassLoader());
            return thread;
        });
    }

    public int parallelism() {
        return parallelism;
    }

    public <T> Future<T> submit(Callable<T> task) {
        return executor.submit(task);
    }

    /** Runs a call that may block on a worker, so that the caller can leave it behind when it is cancelled. */
    public <T> T call(Callable<T> task, Cancellation cancellation) {
        return await(submit(task), cancellation);
    }

    /** Applies a function on several threads, and gives the results in the order of the input. */
    public <T, R> Source<R> map(Source<T> input, Function<? super T, R> function, Cancellation cancellation) {
        return parallelism == 1 ? input.map(function::apply) : new ParallelMap<>(this, input, function, cancellation);
    }

    /**
     * Gives the items of {@code parts.flatMap(open)} in the same order, while several parts are read ahead. Each part is
     * opened, read and closed on one worker, and holds about {@code bytesPerPart} of items at most.
     */
    public <T, R> Source<R> readAhead(
            Source<T> parts,
            Function<? super T, Source<R>> open,
            ToLongFunction<? super R> bytesOf,
            long bytesPerPart,
            Cancellation cancellation) {
        return new ReadAhead<>(this, parts, open, bytesOf, bytesPerPart, cancellation);
    }

    /** Waits for a task, and throws what it threw. */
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

    /** Waits until a task has ended, whatever its outcome. For tasks that report their failures in another way. */
    public static void awaitEnd(Future<?> task) {
        try {
            task.get();
        } catch (ExecutionException reportedElsewhere) {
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
        executor.shutdownNow();
        try {
            // A worker that is stuck in a socket read ends with that socket's timeout. Stop does not wait for it.
            executor.awaitTermination(SHUTDOWN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }
}
