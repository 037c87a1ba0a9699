package org.apache.nifi.processors.iceberg.flow.run;

import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.work.SharedThreads;
import org.jspecify.annotations.Nullable;

/** Takes a run's task from piece to piece. Whichever thread has claimed it drives it, and a paused one has none. */
final class RunDriver {
    private static final long PROGRESS_SECONDS = 15;

    /** So long a read keeps its memory when others wait for it, or when it is paused. */
    private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Run run;
    private final Task task;
    private final MemoryBudget budget;
    private final Consumer<RunDriver> onEnd;
    private final AtomicBoolean claimed = new AtomicBoolean(true);
    private volatile @Nullable Relationship awaited;

    private volatile boolean holdsMemory;
    private long turnBegan;

    RunDriver(Run run, Task task, MemoryBudget budget, Consumer<RunDriver> onEnd) {
        this.run = run;
        this.task = task;
        this.budget = budget;
        this.onEnd = onEnd;
    }

    boolean claim() {
        return claimed.compareAndSet(false, true);
    }

    void stop() {
        run.stop();
    }

    boolean mayResume() {
        Relationship relationship = awaited;
        return relationship != null && (run.isCancelled() || run.hasRoom(relationship));
    }

    /**
     * Works until the task ends or is paused. The caller has the claim.
     *
     * @param threadIsWanted whether other runs are waiting for this thread
     */
    void drive(BooleanSupplier threadIsWanted) {
        if (awaited != null) {
            PausedRuns.remove(this);
            run.resume();
            awaited = null;
        }
        Future<?> progress = SharedThreads.TIMER.scheduleWithFixedDelay(
                run::showProgress, PROGRESS_SECONDS, PROGRESS_SECONDS, TimeUnit.SECONDS);
        Relationship full = null;
        try {
            full = advance(threadIsWanted);
        } catch (CancellationException stopped) {
            run.logger().debug("Stopped before the work was done");
        } catch (RuntimeException | Error unreported) {
            run.logger()
                    .error(
                            "Could not report a failure: {}",
                            LogText.oneLine(Failures.explain(unreported).getMessage()),
                            LogText.trace(unreported));
            run.context().yield();
        } finally {
            progress.cancel(false);
            if (full == null) {
                end();
            }
        }
        if (full != null) {
            run.pause();
            holdsMemory = true;
            awaited = full;
            PausedRuns.add(this);
            claimed.set(false);
        }
    }

    private @Nullable Relationship advance(BooleanSupplier threadIsWanted) {
        while (true) {
            run.check();
            boolean admitted = run.resources().memory().isAdmitted();
            Relationship next = task.advance();
            turnBegan = admitted ? turnBegan : System.nanoTime();
            if (next == null || !run.hasRoom(next) || threadIsWanted.getAsBoolean()) {
                return next;
            }
            if (budget.isShort() && task.isRestartable() && System.nanoTime() - turnBegan > TURN_NANOS) {
                task.giveWay(() -> true);
            }
        }
    }

    private void end() {
        try {
            task.close();
        } catch (RuntimeException failure) {
            run.logger().debug("Could not end the work cleanly", LogText.trace(failure));
        } finally {
            run.stop();
            run.resources().close();
            onEnd.accept(this);
        }
    }

    /** Of a paused run. A query would have to write the rest of its result to disk, so it waits until that is needed. */
    boolean shouldGiveWay() {
        return holdsMemory && (budget.isShort() || (task.isRestartable() && run.nanosSincePause() > TURN_NANOS));
    }

    /** Only of a run that has been paused for a while, since the task gives up its place in the files. */
    void look() {
        if (awaited != null && (!holdsMemory || !run.resources().memory().isAdmitted()) && claim()) {
            try {
                if (awaited != null) {
                    task.whilePaused();
                }
            } catch (CancellationException stopped) {
                run.logger().debug("Stopped while paused");
            } finally {
                claimed.set(false);
            }
        }
    }

    boolean givesWayQuickly() {
        return task.isRestartable();
    }

    /** The caller has the claim, and the run stays paused. */
    void giveWay() {
        try {
            task.giveWay(() -> budget.isShort() && !mayResume());
        } catch (RuntimeException failure) {
            run.logger().debug("Could not give back the memory of a paused read cleanly", LogText.trace(failure));
        } finally {
            holdsMemory = run.resources().memory().isAdmitted();
            claimed.set(false);
        }
    }
}
