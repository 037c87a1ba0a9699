package org.apache.nifi.processors.iceberg.flow.table;

import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.flow.output.FragmentIds;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.CursorStore;
import org.apache.nifi.processors.iceberg.flow.state.Notes;
import org.apache.nifi.processors.iceberg.flow.state.Progress;
import org.apache.nifi.processors.iceberg.flow.state.StoredCursor;
import org.apache.nifi.processors.iceberg.plan.follow.Cursor;
import org.apache.nifi.processors.iceberg.plan.follow.Gap;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.HistoryWalker;
import org.apache.nifi.processors.iceberg.plan.follow.Lag;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.plan.history.Parentage;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Takes a reader from its stored cursor to the newest state of its table, one step at a time. */
final class TableReader implements RequestReader {
    private final ReadJob job;
    private final Run run;
    private final TableIdentifier name;
    private final ReadSettings settings;
    private final CursorStore store;
    private final Delivery delivery;
    private @Nullable StoredCursor stored;
    private @Nullable Loaded loaded;

    /** Has the step that is to be delivered next, or is being delivered. */
    private @Nullable Cursor pending;

    private @Nullable OpenStep open;
    private long steps;

    private record Loaded(Table table, HistoryWalker walker) {}

    private record OpenStep(ScanPlan plan, Source<Split> splits, Delivery.Emitter emitter) {}

    /** @param table null to load it. It must have been loaded after the store was read, so that it is at least as new. */
    TableReader(ReadJob job, TableIdentifier name, CursorStore store, @Nullable Table table) {
        this.job = job;
        this.run = job.run();
        this.name = name;
        this.settings = job.settings();
        this.store = store;
        this.delivery = job.delivery();
        stored = store.load();
        loaded = table == null ? null : walking(table);
    }

    private Loaded walking(Table table) {
        return new Loaded(table, new HistoryWalker(table, settings, Instant.now(), run.resources()));
    }

    private Loaded loaded() {
        if (loaded == null) {
            loaded = walking(run.load(job.catalog(), name));
        }
        return loaded;
    }

    @Override
    public boolean advance() {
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
            if (settings.mode() == ReadMode.SNAPSHOT || isCapped()) {
                return false;
            }
        }
        pending = nextStep();
        return pending != null;
    }

    @Override
    public boolean foundNothing() {
        return steps == 0;
    }

    boolean isCapped() {
        return steps >= job.options().mostSteps();
    }

    @Override
    public void noteLag() {
        Loaded current = loaded;
        StoredCursor at = stored;
        if (current == null || at == null || !job.follows()) {
            return;
        }
        // The lag is no reason to fail a read, or to hide why one has failed.
        run.attempt(() -> {
            Lag lag = current.walker().lag(at.cursor());
            StoredCursor noted = new StoredCursor(
                    at.cursor(), at.progress(), at.order(), at.notes().behind(lag));
            store.write(run, noted);
            stored = noted;
            job.gauge(name, lag);
            Instant expiry = lag.commits() == 0 ? null : current.walker().nearExpiry(at.cursor());
            if (expiry != null && job.memory().mayWarn(name)) {
                run.logger()
                        .warn(
                                "The cursor of {} is {}, and the table's retention lets its snapshot expire from {}. That would leave a gap in the history",
                                LogText.oneLine(name),
                                lag,
                                expiry);
            }
        });
    }

    @Override
    public void noteLagAfresh() {
        unload();
        try {
            if (stored != null) {
                loaded();
                noteLag();
            }
        } finally {
            unload();
        }
    }

    private @Nullable Cursor nextStep() {
        Loaded current = loaded();
        Cursor reached = stored == null ? null : stored.cursor();
        String reload = job.options().reloadOf(name);
        boolean reloads = job.follows() && reached != null && reload != null && !reload.equals(notes().reload());
        Cursor found = run.call(() -> Optional.ofNullable(
                        reloads ? current.walker().reload() : current.walker().next(reached)))
                .orElse(null);
        // A step that goes on keeps its very cursor.
        Cursor next =
                found == null || (found == reached && found.step() != null) ? found : found.keeping(current.table());
        if (next != null
                && next.step() == null
                && (!next.equals(reached) || !Objects.equals(reload, notes().reload()))) {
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

    @Override
    public void unload() {
        loaded = null;
        closeStep();
    }

    @Override
    public Map<String, String> unfinished() {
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
                cursor.settings().fingerprint(),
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
        String schemaChange = job.follows() && progress.fragments() == 0
                ? SchemaWatch.check(name, read, earlierSchemaId(), job.options().acceptedSchemas())
                : null;
        ScanPlan plan = run.open(() -> read.plan(progress.splitBytes(), run.resources()));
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
                                        attributesOf(cursor, read, plan, schemaChange),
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

    private Map<String, String> attributesOf(
            Cursor cursor, BoundRead read, ScanPlan plan, @Nullable String schemaChange) {
        Step step = read.spec().step();
        Map<String, String> attributes = new HashMap<>(Attributes.ofTable(name, step.toSnapshotId()));
        attributes.putAll(read.attributesOf(plan));
        if (schemaChange != null) {
            attributes.put(Attributes.SCHEMA_CHANGE, schemaChange);
        }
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

    private Notes notes() {
        return stored == null ? Notes.NONE : stored.notes();
    }

    /** The schema of the last output. The first release did not store it. */
    private @Nullable Integer earlierSchemaId() {
        StoredCursor at = stored;
        if (at == null
                || at.notes().schemaId() != null
                || !at.cursor().settings().meanings().isEmpty()) {
            return notes().schemaId();
        }
        Snapshot delivered =
                History.find(loaded().table(), at.cursor().position().snapshotId());
        return delivered == null || settings.namesColumns() ? null : delivered.schemaId();
    }

    /** @param output the step of which FlowFiles are committed with this cursor, if any are */
    private StoredCursor toStore(
            Cursor cursor, @Nullable Progress progress, StoredCursor.Order order, @Nullable Step output) {
        Integer schemaId = output == null ? earlierSchemaId() : Integer.valueOf(output.schemaId());
        Lag lag = job.follows() ? loaded().walker().lag(cursor) : Lag.NONE;
        return new StoredCursor(
                cursor, progress, order, new Notes(schemaId, job.options().reloadOf(name), lag));
    }

    private void save(Cursor cursor) {
        try (Transaction transaction = run.begin()) {
            commit(transaction, cursor, toStore(cursor.keeping(loaded().table()), null, order(), null));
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
         * the whole table or a leap could meet a newer snapshot, and a filter a later time. Those are recorded first.
         */
        private void recordStart() {
            boolean recorded = stored != null
                    && stored.progress() != null
                    && stored.progress().fragmentId().equals(start.fragmentId());
            Step step = Objects.requireNonNull(cursor.step());
            // Where commits name no parent, the table may have forgotten this one by then.
            Snapshot target = step.to(loaded().table());
            boolean mayVanish = target != null && !Parentage.isRecorded(target);
            if (!recorded && (step.fromSnapshotId() == null || step.isLeap() || mayVanish || filterVaries())) {
                store.write(run, toStore(cursor, start, order, null));
            }
        }

        @Override
        public void reach(Transaction transaction, Progress progress) {
            recordStart();
            commit(
                    transaction,
                    cursor,
                    toStore(cursor, progress, order.plus(progress.fragments() - start.fragments()), cursor.step()));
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
                            : toStore(
                                    cursor.advance(loaded().table(), fragments > 0),
                                    null,
                                    order.plus(fragments - start.fragments()),
                                    fragments > 0 ? cursor.step() : null));
        }
    }
}
