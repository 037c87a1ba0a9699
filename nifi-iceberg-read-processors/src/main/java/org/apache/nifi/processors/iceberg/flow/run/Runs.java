package org.apache.nifi.processors.iceberg.flow.run;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.work.Workers;

/**
 * The runs of one processor. Each has a thread of its own, and its trigger waits for it only until it ends or meets back
 * pressure. So a paused read goes on as soon as there is room, whatever the schedule, and meanwhile it holds none of
 * NiFi's threads, which the processors that drain the queue need.
 */
public final class Runs {
    private static final long JOIN_MILLIS = 60;

    private final String threadName;
    private final ComponentLog logger;
    private final BooleanSupplier mayEmitAlone;
    private final Map<Run, Thread> live = new LinkedHashMap<>();
    private boolean stopping;

    /** @param mayEmitAlone whether this is the primary node, or not in a cluster */
    public Runs(String threadName, ComponentLog logger, BooleanSupplier mayEmitAlone) {
        this.threadName = threadName;
        this.logger = logger;
        this.mayEmitAlone = mayEmitAlone;
    }

    /** Starts the work, or waits for a paused run if all of the processor's concurrent tasks are taken. */
    public void trigger(ProcessContext context, ProcessSessionFactory sessions, int threads, Consumer<Run> work) {
        Map.Entry<Run, Thread> attended;
        synchronized (this) {
            if (stopping) {
                return;
            }
            if (live.size() < Math.max(1, context.getMaxConcurrentTasks())) {
                Run run =
                        new Run(context, sessions, logger, new Workers(threadName + " worker", threads), mayEmitAlone);
                Thread thread = Thread.ofPlatform().name(threadName).daemon().unstarted(() -> perform(run, work));
                thread.setContextClassLoader(Runs.class.getClassLoader());
                thread.start();
                live.put(run, thread);
                attended = Map.entry(run, thread);
            } else {
                Map.Entry<Run, Thread> oldest = live.entrySet().iterator().next();
                attended = Map.entry(oldest.getKey(), oldest.getValue());
            }
        }
        attend(attended.getKey(), attended.getValue());
    }

    private void perform(Run run, Consumer<Run> work) {
        try {
            work.accept(run);
        } catch (CancellationException stopped) {
            logger.debug("Stopped before the work was done");
        } catch (RuntimeException | Error unreported) {
            logger.error(
                    "Could not report a failure: {}",
                    LogText.oneLine(Failures.explain(unreported).getMessage()),
                    LogText.trace(unreported));
            run.context().yield();
        } finally {
            run.stop();
            run.workers().close();
            synchronized (this) {
                live.remove(run);
            }
        }
    }

    private static void attend(Run run, Thread thread) {
        try {
            do {
                thread.join(JOIN_MILLIS);
            } while (thread.isAlive() && !run.isPaused());
        } catch (InterruptedException terminated) {
            run.stop();
            Thread.currentThread().interrupt();
        }
    }

    /** Tells every run to end at its next check, and starts no other. */
    public synchronized void stop() {
        stopping = true;
        live.keySet().forEach(Run::stop);
    }

    public void awaitEnd() throws InterruptedException {
        List<Thread> threads;
        synchronized (this) {
            threads = List.copyOf(live.values());
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
