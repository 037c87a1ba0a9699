package org.apache.nifi.processors.iceberg.flow.run;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.nifi.processors.iceberg.work.SharedThreads;
import org.jspecify.annotations.Nullable;

/** Watches the paused runs of all processors, from one timer that runs only while there are any. */
final class PausedRuns {
    static final long POLL_MILLIS = 50;

    private static final Set<RunDriver> PAUSED = new LinkedHashSet<>();
    private static final Set<RunDriver> QUEUED = ConcurrentHashMap.newKeySet();

    /** One query at a time writes its result to disk. */
    private static final AtomicBoolean SPILLING = new AtomicBoolean();

    private static @Nullable Future<?> watch;

    private PausedRuns() {}

    static synchronized void add(RunDriver run) {
        PAUSED.add(run);
        if (watch == null) {
            watch = SharedThreads.TIMER.scheduleWithFixedDelay(
                    PausedRuns::look, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    static synchronized void remove(RunDriver run) {
        PAUSED.remove(run);
        if (PAUSED.isEmpty() && watch != null) {
            watch.cancel(false);
            watch = null;
        }
    }

    private static synchronized List<RunDriver> oldestFirst() {
        return List.copyOf(PAUSED);
    }

    private static void look() {
        for (RunDriver run : oldestFirst()) {
            if (mayResume(run) && QUEUED.add(run)) {
                SharedThreads.RESUMERS.execute(() -> resume(run));
            } else if (run.shouldGiveWay()) {
                // Not on a resumer, since those may all be waiting for this very memory.
                makeGiveWay(run);
            }
        }
    }

    /** The context of a terminated processor throws, and its run has to end. */
    private static boolean mayResume(RunDriver run) {
        try {
            return run.mayResume();
        } catch (RuntimeException terminated) {
            run.stop();
            return true;
        }
    }

    private static void resume(RunDriver run) {
        QUEUED.remove(run);
        if (mayResume(run) && run.claim()) {
            run.drive(() -> !SharedThreads.RESUMERS.getQueue().isEmpty());
        }
    }

    private static void makeGiveWay(RunDriver run) {
        if (run.givesWayQuickly()) {
            if (run.claim()) {
                run.giveWay();
            }
        } else if (!SPILLING.get() && run.claim()) {
            SPILLING.set(true);
            SharedThreads.CALLS.execute(() -> {
                try {
                    run.giveWay();
                } finally {
                    SPILLING.set(false);
                }
            });
        }
    }
}
