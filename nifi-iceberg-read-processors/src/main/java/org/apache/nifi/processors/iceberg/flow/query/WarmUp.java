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
import java.util.function.IntFunction;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.format.Formats;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.FileCache;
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
    private static final int SCAN_ROUNDS = 30;
    private static final int THREADS = 2;
    private static final long MEMORY_BYTES = 32 << 20;
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(3);
    private static final int MOST_TRIES = 100;
    private static final WarmUp SHARED = new WarmUp(ROUNDS, SCAN_ROUNDS, new SampleTables());

    private final int steps;
    private final int scans;
    private final SampleTables tables;
    /** The processors that it is for, by their loggers. */
    private final Set<ComponentLog> waiting = ConcurrentHashMap.newKeySet();

    private boolean begun;
    private volatile int stepsDone;
    private volatile int scansDone;

    WarmUp(int rounds, int scanRounds, SampleTables tables) {
        this.steps = rounds * SampleQueries.ALL.size();
        this.scans = scanRounds * SampleQueries.SCANS.size();
        this.tables = tables;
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
        boolean gaveWay = false;
        try {
            gaveWay = !advance(MemoryBudget.shared(), () -> !waiting.isEmpty());
            if (!gaveWay) {
                logger.info("The SQL engine has warmed up");
            }
        } catch (IOException | RuntimeException failure) {
            logger.info(
                    "The SQL engine has not warmed up, so the first queries will be slower", LogText.trace(failure));
        } finally {
            if (gaveWay) {
                tryLater(tries, logger);
            } else {
                tables.clear();
            }
        }
    }

    private synchronized void tryLater(int tries, ComponentLog logger) {
        begun = !waiting.isEmpty() && tries < MOST_TRIES;
        if (begun) {
            SharedThreads.TIMER.schedule(
                    () -> SharedThreads.CALLS.execute(() -> attempt(tries + 1, logger)),
                    BETWEEN_TRIES.toMillis(),
                    TimeUnit.MILLISECONDS);
        } else {
            tables.clear();
        }
    }

    /** Returns false if it has given way before the end. The tables are kept, so that short pauses between reads add up. */
    boolean advance(MemoryBudget budget, BooleanSupplier wanted) throws IOException {
        Cancellation givingWay = () -> {
            if (!budget.isIdle() || !wanted.getAsBoolean()) {
                throw new CancellationException();
            }
        };
        IntFunction<Resources> withThreads =
                threads -> Resources.open(threads, budget, SpillFolder.shared(), givingWay, Monitor.NONE);
        try (Resources parallel = withThreads.apply(THREADS);
                Resources serial = withThreads.apply(1)) {
            givingWay.check();
            createTables(parallel);
            for (; stepsDone < steps; stepsDone++) {
                run(SqlQuery.parse(SampleQueries.ALL.get(stepsDone % SampleQueries.ALL.size())), parallel, budget);
            }
            // By now the compiler is seconds behind, and it drops methods that have stopped running. The first real
            // queries would lose a core to them. So the scans go on, with no planning and with a core left free.
            List<SqlQuery> planned =
                    SampleQueries.SCANS.stream().map(SqlQuery::parse).toList();
            for (; scansDone < scans; scansDone++) {
                run(planned.get(scansDone % planned.size()), serial, budget);
            }
            return true;
        } catch (CancellationException gaveWay) {
            return false;
        }
    }

    private void createTables(Resources resources) throws IOException {
        for (SampleQueries.Table table : SampleQueries.TABLES) {
            if (!tables.has(table.name())) {
                try (QueryResult rows = open(SqlQuery.parse(table.sql()), resources)) {
                    tables.create(table.name(), rows, table.files());
                }
            }
        }
    }

    private void run(SqlQuery query, Resources resources, MemoryBudget budget) throws IOException {
        try (FileCache cache = new FileCache(budget);
                QueryResult rows = open(query, resources.with(cache))) {
            Formats.jsonLines(rows.type(), resources).write(rows, OutputStream.nullOutputStream());
        }
    }

    private QueryResult open(SqlQuery query, Resources resources) {
        return query.open(new QueryContext(
                tables,
                List.of(),
                new SqlClock(ZoneOffset.UTC, Instant.EPOCH),
                new MemoryPool(MEMORY_BYTES),
                new ReadOptions(true, resources, new ReadCounters()),
                true));
    }
}
