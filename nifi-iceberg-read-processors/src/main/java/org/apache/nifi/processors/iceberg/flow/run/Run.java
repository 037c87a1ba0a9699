package org.apache.nifi.processors.iceberg.flow.run;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** The work that one trigger began, and all that it may use. It lasts until the work ends or the processor stops. */
public final class Run {
    private static final long ROOM_POLL_MILLIS = 50;

    private final ProcessContext context;
    private final ProcessSessionFactory sessions;
    private final ComponentLog logger;
    private final Workers workers;
    private final BooleanSupplier mayEmitAlone;
    private final ReadCounters counters = new ReadCounters();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile boolean paused;
    private volatile long pausedNanos;
    private volatile boolean needsPrimaryRole;

    Run(
            ProcessContext context,
            ProcessSessionFactory sessions,
            ComponentLog logger,
            Workers workers,
            BooleanSupplier mayEmitAlone) {
        this.context = context;
        this.sessions = sessions;
        this.logger = logger;
        this.workers = workers;
        this.mayEmitAlone = mayEmitAlone;
    }

    public ProcessContext context() {
        return context;
    }

    /** Ends the run unless this is the primary node or the only one, now and at every later check. */
    public void requirePrimaryRole() {
        needsPrimaryRole = true;
        if (!mayEmitAlone.getAsBoolean()) {
            context.yield();
        }
        check();
    }

    public ComponentLog logger() {
        return logger;
    }

    /** Logs a failure, which also raises a bulletin. */
    public void report(String what, IcebergReadException failure) {
        logger.error("{}", LogText.oneLine(what + ": " + failure.getMessage()), LogText.trace(failure));
    }

    public Workers workers() {
        return workers;
    }

    public ReadOptions readOptions(boolean vectorised, Cancellation cancellation) {
        return new ReadOptions(vectorised, workers, cancellation, counters);
    }

    /** Runs a call to a catalog or to storage in a way that a stop need not wait for. */
    public <T> T call(Callable<T> task) {
        return workers.call(task, this::check);
    }

    public void check() {
        if (stopped.getCount() == 0 || (needsPrimaryRole && !mayEmitAlone.getAsBoolean())) {
            throw new CancellationException();
        }
    }

    void stop() {
        stopped.countDown();
    }

    public Transaction begin() {
        return new Transaction(sessions.createSession(), this, counters);
    }

    public boolean hasRoom(Relationship relationship) {
        return context.getAvailableRelationships().contains(relationship);
    }

    /** Waits while a queue of the relationship is full. */
    public void awaitRoom(Relationship relationship) {
        try {
            check();
            while (!hasRoom(relationship)) {
                paused = true;
                long started = System.nanoTime();
                stopped.await(ROOM_POLL_MILLIS, TimeUnit.MILLISECONDS);
                pausedNanos = pausedNanos + System.nanoTime() - started;
                check();
            }
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        } finally {
            paused = false;
        }
    }

    boolean isPaused() {
        return paused;
    }

    /** A clock that stands still under back pressure. */
    public long workingNanos() {
        return System.nanoTime() - pausedNanos;
    }

    /** Does some work, and returns why it failed, if it did. A stop is no failure, and passes through. */
    public @Nullable IcebergReadException attempt(Runnable work) {
        try {
            work.run();
            return null;
        } catch (RuntimeException | Error failure) {
            // What fails while the processor stops is a result of the stop.
            check();
            return Failures.explain(failure);
        }
    }
}
