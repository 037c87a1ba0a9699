package org.apache.nifi.processors.iceberg.flow.run;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.resource.FileCache;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;

/**
 * The runs of one processor. A run works on the thread of its trigger until it ends or meets back pressure. It is then paused,
 * and goes on as soon as there is room, whatever the schedule.
 */
public final class Runs {
    private final Shared shared;
    private final Set<RunDriver> live = new LinkedHashSet<>();
    private boolean stopping;

    /** @param mayEmitAlone whether this is the primary node, or not in a cluster */
    record Shared(
            int threads,
            MemoryBudget budget,
            SpillFolder folder,
            Activity activity,
            Backoff backoff,
            FileCache cache,
            BooleanSupplier mayEmitAlone) {}

    public Runs(int threads, MemoryBudget budget, SpillFolder folder, Activity activity, BooleanSupplier mayEmitAlone) {
        shared = new Shared(
                threads, budget, folder, activity, new Backoff(System::nanoTime), new FileCache(budget), mayEmitAlone);
    }

    /** Goes on with a paused run that has room, or else begins one unless all of the processor's concurrent tasks are taken. */
    public void trigger(ProcessContext context, ProcessSessionFactory sessions, Function<Run, Task> work) {
        RunDriver driver;
        synchronized (this) {
            if (stopping) {
                return;
            }
            driver = live.stream()
                    .filter(paused -> paused.mayResume() && paused.claim())
                    .findFirst()
                    .orElse(null);
            if (driver == null && live.size() < Math.max(1, context.getMaxConcurrentTasks())) {
                Run run = new Run(context, sessions, shared);
                driver = new RunDriver(run, work.apply(run), shared.budget(), this::ended);
                live.add(driver);
            }
        }
        if (driver == null) {
            live().forEach(RunDriver::look);
            context.yield();
        } else {
            driver.drive(() -> false);
        }
    }

    private synchronized List<RunDriver> live() {
        return List.copyOf(live);
    }

    private synchronized void ended(RunDriver driver) {
        live.remove(driver);
        notifyAll();
    }

    /** Tells every run to end at its next check, and starts no other. */
    public synchronized void stop() {
        stopping = true;
        shared.cache().close();
        live.forEach(RunDriver::stop);
    }

    /** After {@link #stop()}. */
    public void awaitEnd() throws InterruptedException {
        while (true) {
            live().stream().filter(RunDriver::claim).forEach(paused -> paused.drive(() -> false));
            synchronized (this) {
                if (live.isEmpty()) {
                    return;
                }
                wait(PausedRuns.POLL_MILLIS);
            }
        }
    }
}
