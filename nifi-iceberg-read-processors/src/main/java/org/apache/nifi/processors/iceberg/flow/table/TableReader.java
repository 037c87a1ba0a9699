package org.apache.nifi.processors.iceberg.flow.table;

import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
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
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Takes a reader from its stored cursor to the newest state of its table, one step at a time. */
final class TableReader {
    private final Run run;
    private final TableIdentifier name;
    private final OpenCatalog catalog;
    private final ReadSettings settings;
    private final CursorStore store;
    private final Delivery delivery;
    private final long mostSteps;
    private @Nullable StoredCursor stored;
    private @Nullable Loaded loaded;

    /** Has the step that is to be delivered next, or is being delivered. */
    private @Nullable Cursor pending;

    private @Nullable OpenStep open;
    private long steps;

    private record Loaded(Table table, HistoryWalker walker) {}

    private record OpenStep(ScanPlan plan, Source<Split> splits, Delivery.Emitter emitter) {}

    TableReader(
            Run run,
            OpenCatalog catalog,
            TableIdentifier name,
            ReadSettings settings,
            CursorStore store,
            Delivery delivery,
            long mostSteps) {
        this.run = run;
        this.catalog = catalog;
        this.name = name;
        this.settings = settings;
        this.store = store;
        this.delivery = delivery;
        this.mostSteps = mostSteps;
        // The cursor is read before the table, so that the table is at least as new as the cursor.
        stored = store.load();
    }

    private Loaded loaded() {
        if (loaded == null) {
            Table table = run.load(catalog, name);
            loaded = new Loaded(table, new HistoryWalker(table, settings, Instant.now(), run.resources()));
        }
        return loaded;
    }

    /** Commits the next FlowFiles, or finds the step that has them. Returns false once there are no more. */
    boolean advance() {
        Cursor cursor = pending;
        if (cursor != null) {
            try {
                open = open == null ? open(cursor) : open;
                if (open.emitter().emit()) {
                    return true;
                }
                closeStep();
            } catch (RuntimeException failure) {
                closeStep();
                save(loaded().walker().afterFailure(cursor, failure));
            }
            steps++;
            if (settings.mode() == ReadMode.SNAPSHOT || steps >= mostSteps) {
                return false;
            }
        }
        pending = nextStep();
        return pending != null;
    }

    boolean foundNothing() {
        return steps == 0;
    }

    private @Nullable Cursor nextStep() {
        Loaded current = loaded();
        Cursor reached = stored == null ? null : stored.cursor();
        Cursor next = run.call(() -> Optional.ofNullable(current.walker().next(reached)))
                .orElse(null);
        if (next != null && next.step() == null && !next.equals(reached)) {
            // A mistyped name must fail before a cursor is bound to it.
            BoundRead.of(
                    current.table(),
                    settings.specOf(
                            new Step(null, null, current.table().schema().schemaId()), Instant.now()));
            save(next);
        }
        return next == null || next.step() == null ? null : next;
    }

    private void closeStep() {
        OpenStep ended = open;
        open = null;
        pending = null;
        run.watch(null, Cancellation.NEVER);
        if (ended != null) {
            try (ScanPlan unusedPlan = ended.plan();
                    Source<Split> unusedSplits = ended.splits()) {
                ended.emitter().close();
            }
        }
    }

    /** Lets go of all but the cursor, from which it can go on. */
    void unload() {
        loaded = null;
        closeStep();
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
        Instant now = Instant.now();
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

    private OpenStep open(Cursor cursor) {
        run.admit();
        // The walker hands back the very same cursor when its step is to go on.
        Progress progress = stored != null && cursor == stored.cursor() ? stored.progress() : null;
        return open(cursor, progress == null ? begin(cursor, "") : progress);
    }

    private OpenStep open(Cursor cursor, Progress progress) {
        Table table = loaded().table();
        Step step = Objects.requireNonNull(cursor.step());
        BoundRead read = BoundRead.of(
                table,
                settings.specOf(
                        step, progress.startedAt(), Objects.requireNonNullElse(progress.filter(), settings.filter())));
        ScanPlan plan = run.call(() -> read.plan(progress.splitBytes(), run.resources()));
        PeekingSource<Split> splits = new PeekingSource<>(plan.splits());
        try {
            if (progress.fragments() == 0 || skipTo(progress, splits)) {
                Gap gap = cursor.gap();
                boolean evenIfEmpty =
                        !settings.mode().readsCommits() || (gap != null && gap.handling() == GapPolicy.RELOAD);
                StoredCursor.Order order = order();
                StepCheckpoint checkpoint = new StepCheckpoint(
                        cursor, order, progress, plan.metrics().splits());
                run.watch(checkpoint::describe, Cancellation.NEVER);
                return new OpenStep(
                        plan,
                        splits,
                        delivery.open(
                                new PlannedStep(
                                        name,
                                        read,
                                        plan,
                                        splits,
                                        progress,
                                        order,
                                        attributesOf(cursor, step, read, plan),
                                        evenIfEmpty),
                                checkpoint));
            }
        } catch (RuntimeException | Error failure) {
            try (plan;
                    splits) {
                throw failure;
            }
        }
        splits.close();
        plan.close();
        run.logger()
                .warn(
                        "The files of {} are no longer planned as the cursor recorded. Reading snapshot {} again from its start",
                        name,
                        step.toSnapshotId());
        return open(cursor, begin(cursor, progress.fragmentId()));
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
            attributes.put(
                    Attributes.SNAPSHOTS_BEHIND,
                    Integer.toString(loaded().walker().snapshotsBehind(step)));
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

        private final Cursor cursor;
        private final StoredCursor.Order order;
        private final Progress start;
        private final long splits;
        private volatile Progress reached;

        StepCheckpoint(Cursor cursor, StoredCursor.Order order, Progress start, long splits) {
            this.cursor = cursor;
            this.order = order;
            this.start = start;
            this.splits = splits;
            this.reached = start;
        }

        String describe() {
            Progress progress = reached;
            return "Reading %s: %d of %d splits are delivered, in %d FlowFiles"
                    .formatted(name, progress.splitIndex(), splits, progress.fragments());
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
            reached = progress;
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
                                    cursor.advance(loaded().table(), fragments > 0),
                                    null,
                                    order.plus(fragments - start.fragments())));
        }
    }
}
