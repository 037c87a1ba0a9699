package org.apache.nifi.processors.iceberg.flow.query;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.format.Formats;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.SharedThreads;

/**
 * Runs {@link SampleQueries} while nothing else is being read, so that the first real query finds its classes loaded and its loops
 * compiled. It gives way to any read at once, and goes on later.
 */
public final class WarmUp {
    public static final String SETTING = "nifi.iceberg.warm.up";
    private static final int ROUNDS = 8;
    private static final int THREADS = 2;
    private static final long MEMORY_BYTES = 32 << 20;
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(3);
    private static final int MOST_TRIES = 100;
    private static final WarmUp SHARED = new WarmUp(ROUNDS);

    private final int steps;
    /** The processors that it is for, by their loggers. */
    private final Set<ComponentLog> waiting = ConcurrentHashMap.newKeySet();

    private boolean begun;
    private volatile int stepsDone;

    WarmUp(int rounds) {
        steps = rounds * SampleQueries.ALL.size();
    }

    /** Begins in the background, unless this JVM is warm or on its way. */
    public static void beginFor(ComponentLog processor) {
        if (Boolean.parseBoolean(System.getProperty(SETTING, "true"))) {
            SHARED.begin(processor);
        }
    }

    /** It ends once no processor is left, and goes on when the next is added. */
    public static void endFor(ComponentLog processor) {
        SHARED.waiting.remove(processor);
    }

    private synchronized void begin(ComponentLog processor) {
        waiting.add(processor);
        if (!begun) {
            begun = true;
            SharedThreads.CALLS.execute(() -> attempt(1, processor));
        }
    }

    private void attempt(int tries, ComponentLog logger) {
        try {
            if (advance(MemoryBudget.shared(), () -> !waiting.isEmpty())) {
                logger.info("The SQL engine has warmed up");
            } else {
                tryLater(tries, logger);
            }
        } catch (IOException | RuntimeException failure) {
            logger.info(
                    "The SQL engine has not warmed up, so the first queries will be slower", LogText.trace(failure));
        }
    }

    private synchronized void tryLater(int tries, ComponentLog logger) {
        begun = !waiting.isEmpty() && tries < MOST_TRIES;
        if (begun) {
            SharedThreads.TIMER.schedule(
                    () -> SharedThreads.CALLS.execute(() -> attempt(tries + 1, logger)),
                    BETWEEN_TRIES.toMillis(),
                    TimeUnit.MILLISECONDS);
        }
    }

    /** Returns false if it has given way before the end. */
    boolean advance(MemoryBudget budget, BooleanSupplier wanted) throws IOException {
        Cancellation givingWay = () -> {
            if (!budget.isIdle() || !wanted.getAsBoolean()) {
                throw new CancellationException();
            }
        };
        try (Resources resources = Resources.open(THREADS, budget, SpillFolder.shared(), givingWay, Monitor.NONE);
                SampleTable table = new SampleTable()) {
            givingWay.check();
            try (QueryResult rows = open(SampleQueries.TABLE, table, resources)) {
                table.write(rows, resources);
            }
            for (; stepsDone < steps; stepsDone++) {
                try (QueryResult rows =
                        open(SampleQueries.ALL.get(stepsDone % SampleQueries.ALL.size()), table, resources)) {
                    Formats.jsonLines(rows.type(), resources).write(rows, OutputStream.nullOutputStream());
                }
            }
            return true;
        } catch (CancellationException gaveWay) {
            return false;
        }
    }

    static QueryResult open(String sql, SampleTable table, Resources resources) {
        return SqlQuery.parse(sql)
                .open(new QueryContext(
                        name -> table.load(),
                        List.of(),
                        new SqlClock(ZoneOffset.UTC, Instant.EPOCH),
                        new MemoryPool(MEMORY_BYTES),
                        new ReadOptions(true, resources, new ReadCounters()),
                        true));
    }
}
