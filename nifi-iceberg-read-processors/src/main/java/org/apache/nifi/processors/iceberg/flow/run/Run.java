package org.apache.nifi.processors.iceberg.flow.run;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** The work that one trigger began, and all that it may use. It lasts until the work ends or the processor stops. */
public final class Run {
    private static final Duration FIRST_WARNING = Duration.ofSeconds(10);
    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);

    private static final Duration LONGEST_REUSE = Duration.ofSeconds(1);

    private final ProcessContext context;
    private final ProcessSessionFactory sessions;
    private final Runs.Shared shared;
    private final ReadCounters counters = new ReadCounters();
    private final Map<String, Long> counted = new HashMap<>();
    private volatile Resources resources;
    private volatile boolean stopped;
    private volatile boolean paused;
    private volatile long pausedAt;
    private volatile long pausedNanos;
    private volatile boolean needsPrimaryRole;
    private volatile Cancellation timeLimit = Cancellation.NEVER;
    private volatile @Nullable Supplier<String> progress;

    Run(ProcessContext context, ProcessSessionFactory sessions, Runs.Shared shared) {
        this.context = context;
        this.sessions = sessions;
        this.shared = shared;
        this.resources = open();
    }

    private Resources open() {
        return Resources.open(
                        shared.threads(), shared.budget(), shared.folder(), this::checkWithTimeLimit, shared.activity())
                .with(shared.cache());
    }

    public ProcessContext context() {
        return context;
    }

    /** Ends the run unless this is the primary node or the only one, now and at every later check. */
    public void requirePrimaryRole() {
        needsPrimaryRole = true;
        if (!shared.mayEmitAlone().getAsBoolean()) {
            context.yield();
        }
        check();
    }

    public ComponentLog logger() {
        return shared.activity().logger();
    }

    public Backoff backoff() {
        return shared.backoff();
    }

    /** Logs a failure, which also raises a bulletin. */
    public void report(String what, IcebergReadException failure) {
        logger().error("{}", LogText.oneLine(what + ": " + failure.getMessage()), LogText.trace(failure));
    }

    public Resources resources() {
        return resources;
    }

    /** Waits for the run's turn to hold the buffers of a read. */
    public void admit() {
        resources.memory().admit(shared.threads());
    }

    /** Gives back all threads, memory and spill files. What was made with the earlier resources is not used again. */
    public void release() {
        Resources ended = resources;
        resources = open();
        ended.close();
    }

    public ReadCounters counters() {
        return counters;
    }

    public ReadOptions readOptions(boolean vectorised) {
        return new ReadOptions(vectorised, resources, counters);
    }

    /**
     * Says what the run is doing until the next call.
     *
     * @param description for the log, if it takes long
     * @param limit ends whatever uses the run's resources
     */
    public void watch(@Nullable Supplier<String> description, Cancellation limit) {
        progress = description;
        timeLimit = limit;
    }

    /** Runs a call to storage in a way that a stop need not wait for. */
    public <T> T call(Callable<T> task) {
        return resources.workers().call(task, resources);
    }

    /** Like {@link #call}, for what must be closed. */
    public <T extends AutoCloseable> T open(Callable<T> task) {
        return resources.workers().open(task, resources);
    }

    /** Loads a table, which counts against the run's memory until that is released. */
    public Table load(OpenCatalog catalog, TableIdentifier name) {
        return loadFor(null, catalog, name);
    }

    /**
     * Like {@link #load}, for a request that a FlowFile brings. A table that was loaded after the FlowFile was queued is as new as the request
     * can expect, so a burst of requests asks the catalog once a second.
     */
    public Table loadFor(@Nullable FlowFile request, OpenCatalog catalog, TableIdentifier name) {
        long now = System.currentTimeMillis();
        Loaded last = request == null ? null : shared.cache().find(name, Loaded.class);
        if (request != null
                && last != null
                && now - last.millis() < LONGEST_REUSE.toMillis()
                && Math.max(request.getEntryDate(), Objects.requireNonNullElse(request.getLastQueueDate(), now))
                        < last.millis()) {
            return last.table();
        }
        MemoryAccount memory = metadataOf(name);
        Table table = ask("table " + name, () -> catalog.load(name, memory));
        if (request != null) {
            shared.cache().keep(name, new Loaded(table, now), memory.bytes());
        }
        return table;
    }

    private record Loaded(Table table, long millis) {}

    public Optional<Table> find(OpenCatalog catalog, TableIdentifier name, Revision revision) {
        MemoryAccount memory = metadataOf(name);
        return ask("table " + name, () -> catalog.find(name, revision, memory));
    }

    private MemoryAccount metadataOf(TableIdentifier name) {
        return resources.memory().essential("the metadata of table " + name);
    }

    /** Like {@link #call}, and warns while the catalog is silent. */
    public <T> T ask(String what, Callable<T> question) {
        long started = workingNanos();
        AtomicLong warnAt = new AtomicLong(FIRST_WARNING.toNanos());
        return resources.workers().call(question, () -> {
            resources.check();
            long waited = workingNanos() - started;
            if (waited > warnAt.get()) {
                warnAt.addAndGet(BETWEEN_WARNINGS.toNanos());
                logger().warn(
                                "Still waiting for {} after {} seconds: the catalog, or the storage of its metadata, does not answer",
                                LogText.oneLine(what),
                                TimeUnit.NANOSECONDS.toSeconds(waited));
            }
        });
    }

    public boolean hasPrimaryRole() {
        return shared.mayEmitAlone().getAsBoolean();
    }

    public void check() {
        if (isCancelled()) {
            throw new CancellationException();
        }
    }

    private void checkWithTimeLimit() {
        check();
        if (!paused) {
            timeLimit.check();
        }
    }

    boolean isCancelled() {
        return stopped || (needsPrimaryRole && !shared.mayEmitAlone().getAsBoolean());
    }

    void stop() {
        stopped = true;
    }

    public Transaction begin() {
        return new Transaction(sessions.createSession(), this);
    }

    /** Brings NiFi's counters up to date. */
    synchronized void count(ProcessSession session) {
        Map.of(
                        "Files read",
                        counters.files,
                        "Bytes read",
                        counters.bytes,
                        "Files left to the plain reader",
                        counters.fallbacks)
                .forEach((name, counter) -> {
                    long total = counter.sum();
                    shared.activity().count(name, total - Objects.requireNonNullElse(counted.put(name, total), 0L));
                });
        shared.activity().flush(session);
    }

    /** On any thread. */
    void showProgress() {
        try (Transaction transaction = begin()) {
            count(transaction.session());
        }
        Supplier<String> description = progress;
        if (description != null) {
            shared.activity().inform(description.get());
        }
    }

    public boolean hasRoom(Relationship relationship) {
        return context.getAvailableRelationships().contains(relationship);
    }

    void pause() {
        pausedAt = System.nanoTime();
        paused = true;
    }

    void resume() {
        pausedNanos = pausedNanos + nanosSincePause();
        paused = false;
    }

    long nanosSincePause() {
        return System.nanoTime() - pausedAt;
    }

    /** A clock that stands still under back pressure, and while the run waits for memory. */
    public long workingNanos() {
        return (paused ? pausedAt : System.nanoTime())
                - pausedNanos
                - resources.memory().waitedNanos();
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
