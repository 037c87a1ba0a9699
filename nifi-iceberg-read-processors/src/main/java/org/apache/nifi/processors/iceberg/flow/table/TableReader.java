package org.apache.nifi.processors.iceberg.flow.table;

import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.flow.output.FragmentIds;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.CursorStore;
import org.apache.nifi.processors.iceberg.flow.state.Progress;
import org.apache.nifi.processors.iceberg.flow.state.StoredCursor;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;
import org.apache.nifi.processors.iceberg.plan.follow.Gap;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.HistoryWalker;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.jspecify.annotations.Nullable;

/** Takes a reader from its stored cursor to the newest state of its table, one step at a time. */
final class TableReader {
    private final Run run;
    private final TableIdentifier name;
    private final Table table;
    private final ReadSettings settings;
    private final CursorStore store;
    private final Delivery delivery;
    private final Clock clock;
    private final HistoryWalker walker;
    private @Nullable StoredCursor stored;

    TableReader(
            Run run,
            OpenCatalog catalog,
            TableIdentifier name,
            ReadSettings settings,
            CursorStore store,
            Delivery delivery,
            Clock clock) {
        this.run = run;
        this.name = name;
        this.settings = settings;
        this.store = store;
        this.delivery = delivery;
        this.clock = clock;
        // The cursor is read before the table, so that the table is at least as new as the cursor.
        stored = store.load();
        table = run.call(() -> catalog.load(name));
        walker = new HistoryWalker(table, settings, clock.instant(), run::check);
    }

    /** Returns false if there was nothing to do. */
    boolean catchUp(long mostSteps) {
        for (long steps = 0; steps < mostSteps; steps++) {
            Cursor current = stored == null ? null : stored.cursor();
            Cursor next =
                    run.call(() -> Optional.ofNullable(walker.next(current))).orElse(null);
            if (next == null || next.step() == null) {
                if (next != null && !next.equals(current)) {
                    // A mistyped name must fail before a cursor is bound to it.
                    BoundRead.of(
                            table,
                            settings.specOf(new Step(null, null, table.schema().schemaId()), clock.instant()));
                    save(next);
                }
                return steps > 0;
            }
            // The walker hands back the very same cursor when its step is to go on.
            Progress progress = next == current && stored != null ? stored.progress() : null;
            try {
                deliver(next, progress == null ? begin(next, "") : progress);
            } catch (RuntimeException failure) {
                save(walker.afterFailure(next, failure));
            }
            if (settings.mode() == ReadMode.SNAPSHOT) {
                break;
            }
        }
        return true;
    }

    /** What a failure can say of a step that is delivered in part. */
    Map<String, String> unfinished() {
        Progress progress = stored == null ? null : stored.progress();
        return progress == null
                ? Map.of()
                : Map.of(
                        Attributes.FRAGMENT_ID,
                        progress.fragmentId(),
                        Attributes.ROWS_DELIVERED,
                        Long.toString(progress.rows()));
    }

    /** @param abandoned the identifier of an attempt at the step that cannot go on, or empty */
    private Progress begin(Cursor cursor, String abandoned) {
        Step step = Objects.requireNonNull(cursor.step());
        Instant now = clock.instant();
        // In snapshot mode each run is a read of its own. The order tells a commit from itself after a rollback and
        // back.
        Object occasion = settings.mode() != ReadMode.SNAPSHOT
                ? order().index()
                : delivery.requester().orElseGet(UUID.randomUUID()::toString);
        String identifier = FragmentIds.of(
                cursor.tableUuid(),
                cursor.fingerprint(),
                step.fromSnapshotId(),
                step.toSnapshotId(),
                step.schemaId(),
                delivery.portioning(),
                occasion,
                filterVaries() ? now : "",
                abandoned);
        return Progress.none(
                identifier, now, settings.typed().filter() == null ? null : settings.filter(), delivery.splitBytes());
    }

    private boolean filterVaries() {
        return settings.typed().filter() != null
                || (!settings.filter().isEmpty()
                        && SqlCondition.parse(settings.filter()).readsClock());
    }

    private void deliver(Cursor cursor, Progress progress) {
        Step step = Objects.requireNonNull(cursor.step());
        BoundRead read = BoundRead.of(
                table,
                settings.specOf(
                        step, progress.startedAt(), Objects.requireNonNullElse(progress.filter(), settings.filter())));
        try (ScanPlan plan = run.call(() -> read.plan(progress.splitBytes(), run::check));
                PeekingSource<Split> splits = new PeekingSource<>(plan.splits())) {
            if (progress.fragments() == 0 || skipTo(progress, splits)) {
                Gap gap = cursor.gap();
                boolean evenIfEmpty =
                        !settings.mode().readsCommits() || (gap != null && gap.handling() == GapPolicy.RELOAD);
                StoredCursor.Order order = order();
                delivery.deliver(
                        new PlannedStep(
                                name,
                                read,
                                plan,
                                splits,
                                progress,
                                order,
                                attributesOf(cursor, step, read, plan),
                                evenIfEmpty),
                        new StepCheckpoint(
                                cursor, order, progress, plan.metrics().splits()));
                return;
            }
        }
        run.logger()
                .warn(
                        "The files of {} are no longer planned as the cursor recorded. Reading snapshot {} again from its start",
                        name,
                        step.toSnapshotId());
        deliver(cursor, begin(cursor, progress.fragmentId()));
    }

    private boolean skipTo(Progress progress, PeekingSource<Split> splits) {
        for (long skipped = 0; skipped < progress.splitIndex() && splits.next() != null; skipped++) {
            run.check();
        }
        Split split = splits.peek();
        return split != null && split.key().equals(progress.splitKey());
    }

    private Map<String, String> attributesOf(Cursor cursor, Step step, BoundRead read, ScanPlan plan) {
        Map<String, String> attributes = new HashMap<>(Attributes.ofTable(name, step.toSnapshotId()));
        attributes.putAll(read.attributesOf(plan));
        if (settings.mode() != ReadMode.SNAPSHOT) {
            attributes.put(Attributes.SNAPSHOTS_BEHIND, Integer.toString(walker.snapshotsBehind(step)));
        }
        Gap gap = cursor.gap();
        if (gap != null) {
            attributes.put(Attributes.HISTORY_GAP, gap.handling().name().toLowerCase(Locale.ROOT));
            attributes.put(Attributes.HISTORY_GAP_REASON, Attributes.shortened(gap.reason()));
        }
        return attributes;
    }

    private StoredCursor.Order order() {
        return stored == null ? StoredCursor.Order.first() : stored.order();
    }

    private void save(Cursor cursor) {
        try (Transaction transaction = run.begin()) {
            commit(transaction, cursor, new StoredCursor(cursor, null, order()));
        }
    }

    private void commit(Transaction transaction, Cursor taken, @Nullable StoredCursor next) {
        Gap gap = taken.gap();
        boolean newGap =
                gap != null && (stored == null || !gap.equals(stored.cursor().gap()));
        store.commit(transaction, next);
        stored = next;
        if (gap != null && newGap) {
            run.logger()
                    .warn(
                            "Went past a gap in the history of {} ({}): {}",
                            name,
                            gap.handling().name().toLowerCase(Locale.ROOT),
                            LogText.oneLine(gap.reason()));
        }
    }

    private final class StepCheckpoint implements Delivery.Checkpoint {
        private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(30);

        private final Cursor cursor;
        private final StoredCursor.Order order;
        private final Progress start;
        private final long splits;
        private long reportedAt = System.nanoTime();

        StepCheckpoint(Cursor cursor, StoredCursor.Order order, Progress start, long splits) {
            this.cursor = cursor;
            this.order = order;
            this.start = start;
            this.splits = splits;
        }

        /**
         * A crash may fall between the first FlowFile and its cursor. A commit is then simply found again, but a read of
         * the whole table could meet a newer snapshot, and a filter a later time. Those are recorded first.
         */
        private void recordStart() {
            boolean recorded = stored != null
                    && stored.progress() != null
                    && stored.progress().fragmentId().equals(start.fragmentId());
            if (!recorded && (Objects.requireNonNull(cursor.step()).fromSnapshotId() == null || filterVaries())) {
                store.writeAhead(run, new StoredCursor(cursor, start, order));
            }
        }

        @Override
        public void reach(Transaction transaction, Progress progress) {
            recordStart();
            commit(
                    transaction,
                    cursor,
                    new StoredCursor(cursor, progress, order.plus(progress.fragments() - start.fragments())));
            if (System.nanoTime() - reportedAt > REPORT_NANOS) {
                reportedAt = System.nanoTime();
                run.logger()
                        .info(
                                "Reading {}: {} of {} splits are delivered, in {} FlowFiles",
                                name,
                                progress.splitIndex(),
                                splits,
                                progress.fragments());
            }
        }

        @Override
        public void finish(Transaction transaction, long fragments) {
            if (fragments > 0) {
                recordStart();
            }
            commit(
                    transaction,
                    cursor,
                    settings.mode() == ReadMode.SNAPSHOT
                            ? null
                            : new StoredCursor(
                                    cursor.advance(table, fragments > 0),
                                    null,
                                    order.plus(fragments - start.fragments())));
        }
    }
}
