package org.apache.nifi.processors.iceberg.lookup;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.text.ValueText;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.SharedThreads;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** Serves a copy of a table, and refreshes it on a shared thread. Safe for several threads. */
public final class LookupTable implements AutoCloseable {
    private static final Duration FIRST_LOAD_RETRY = Duration.ofSeconds(10);

    private final Setup setup;
    private final SegmentStore store;
    private final CountDownLatch firstAttempt = new CountDownLatch(1);

    private volatile @Nullable Served served;
    private volatile @Nullable IcebergReadException lastFailure;
    /** That of a copy whose file has failed. Each whole load has a layout of its own. */
    private volatile @Nullable LookupLayout unreadable;

    private volatile @Nullable Future<?> timer;
    private volatile boolean closed;

    /**
     * @param catalog is closed with the table
     * @param settings are evaluated for each refresh, since their Expression Language may name the current time
     */
    public record Setup(
            OpenCatalog catalog,
            Supplier<LookupSettings> settings,
            int threads,
            MemoryBudget budget,
            SpillFolder folder,
            Duration maxStaleness,
            Monitor monitor) {}

    /**
     * What a refresh left to be served.
     *
     * @param repeatedKey a key with several rows. It is looked for only when the whole table is loaded.
     */
    public record Summary(
            Outcome outcome,
            String snapshot,
            long rows,
            @Nullable String repeatedKey,
            Duration time) {}

    public enum Outcome {
        LOADED,
        CHANGED,
        UNCHANGED
    }

    /** @param currentNanos when the copy was last known to be the table's newest state */
    private record Served(TableCopy copy, long currentNanos) {}

    public LookupTable(Setup setup) {
        this.setup = setup;
        this.store = new SegmentStore(setup.budget(), setup.folder(), setup.monitor());
    }

    /** Refreshes now and after each interval, until it is closed. It holds no thread in between. */
    public void keepFresh(Duration interval, Consumer<Summary> onRefresh, Consumer<IcebergReadException> onFailure) {
        SharedThreads.CALLS.execute(() -> {
            long started = System.nanoTime();
            try {
                onRefresh.accept(refresh());
            } catch (RuntimeException | Error failure) {
                if (!closed) {
                    onFailure.accept(Failures.explain(failure));
                }
            }
            Duration pause = served == null ? ObjectUtils.min(interval, FIRST_LOAD_RETRY) : interval;
            if (!closed) {
                timer = SharedThreads.TIMER.schedule(
                        () -> keepFresh(interval, onRefresh, onFailure),
                        started + pause.toNanos() - System.nanoTime(),
                        TimeUnit.NANOSECONDS);
            }
        });
    }

    /** For one thread at a time. */
    public Summary refresh() {
        long started = System.nanoTime();
        try (Resources resources =
                Resources.open(setup.threads(), setup.budget(), setup.folder(), this::checkOpen, setup.monitor())) {
            checkOpen();
            LookupSettings settings = setup.settings().get();
            Table table = setup.catalog()
                    .load(settings.table(), resources.memory().essential("the metadata of table " + settings.table()));
            CopyLoader loader = new CopyLoader(table, settings, store, resources);
            Served before = served;
            TableCopy old = before == null || before.copy().layout() == unreadable ? null : before.copy();
            TableCopy copy = old == null ? loader.load() : loader.refresh(old);
            serve(copy, started);
            TableCopy compacted = loader.compact(copy);
            serve(compacted, started);
            resources.memory().leave();
            moveToHeap(compacted);
            Outcome outcome = old == null || old.layout() != copy.layout()
                    ? Outcome.LOADED
                    : old.snapshot().equals(copy.snapshot()) ? Outcome.UNCHANGED : Outcome.CHANGED;
            String repeated = outcome == Outcome.LOADED && !copy.segments().isEmpty()
                    ? copy.segments().getFirst().repeatedKey()
                    : null;
            lastFailure = null;
            return new Summary(
                    outcome, copy.snapshot(), copy.rows(), repeated, Duration.ofNanos(System.nanoTime() - started));
        } catch (RuntimeException | Error failure) {
            lastFailure = Failures.explain(failure);
            throw failure;
        } finally {
            Served current = served;
            store.retain(current == null ? List.of() : current.copy().segments());
            firstAttempt.countDown();
        }
    }

    private void moveToHeap(TableCopy copy) {
        try {
            copy.segments().reversed().forEach(Segment::moveToHeap);
        } catch (IcebergReadException failure) {
            unreadable = copy.layout();
            throw failure;
        }
    }

    private void serve(TableCopy copy, long currentNanos) {
        served = new Served(copy, currentNanos);
        store.retain(copy.segments());
    }

    private void checkOpen() {
        if (closed) {
            throw new CancellationException("The lookup service is disabled");
        }
    }

    public Optional<Record> record(Map<String, ? extends @Nullable Object> coordinates) {
        return find(coordinates, LookupLayout::record);
    }

    /** The first column as text. A NULL is not found. */
    public Optional<String> text(Map<String, ? extends @Nullable Object> coordinates) {
        return find(coordinates, (layout, row) -> {
            Vector column = row.batch().column(0);
            return column.isNull(row.index()) ? null : ValueText.of(column).apply(row.index());
        });
    }

    private <T> Optional<T> find(
            Map<String, ? extends @Nullable Object> coordinates,
            BiFunction<LookupLayout, CountedRow, @Nullable T> answer) {
        TableCopy copy = freshCopy();
        byte[] key = copy.keys().encode(coordinates);
        List<CountedRow> rows;
        try {
            rows = key == null ? List.of() : copy.find(key);
        } catch (IcebergReadException | CancellationException failure) {
            if (freshCopy() != copy) {
                // A refresh has closed the file under this lookup.
                return find(coordinates, answer);
            }
            unreadable = copy.layout();
            throw failure;
        }
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        if (rows.size() > 1 || rows.getFirst().count() != 1) {
            throw IcebergReadException.data("The key %s has %d rows in %s, and a lookup needs one"
                    .formatted(
                            copy.layout().keyInWords(rows.getFirst()),
                            rows.stream().mapToLong(CountedRow::count).sum(),
                            copy.snapshot()));
        }
        return Optional.ofNullable(answer.apply(copy.layout(), rows.getFirst()));
    }

    private TableCopy freshCopy() {
        if (served == null) {
            awaitFirstAttempt();
        }
        checkOpen();
        Served current = served;
        if (current == null) {
            throw unavailable("The table has not been loaded yet");
        }
        long age = System.nanoTime() - current.currentNanos();
        if (age > setup.maxStaleness().toNanos()) {
            throw unavailable("The table was last refreshed %d seconds ago, which is more than Max Staleness"
                    .formatted(TimeUnit.NANOSECONDS.toSeconds(age)));
        }
        return current.copy();
    }

    private void awaitFirstAttempt() {
        try {
            firstAttempt.await();
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        }
    }

    private IcebergReadException unavailable(String what) {
        IcebergReadException cause = lastFailure;
        return new IcebergReadException(
                cause == null ? ErrorKind.TRANSIENT : cause.kind(),
                cause == null ? what : what + ": " + cause.getMessage(),
                null);
    }

    /** It does not wait for a refresh, which ends at its next check. */
    @Override
    public void close() {
        closed = true;
        served = null;
        firstAttempt.countDown();
        Future<?> next = timer;
        if (next != null) {
            next.cancel(false);
        }
        try (store) {
            setup.catalog().close();
        }
    }
}
