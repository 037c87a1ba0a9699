package org.apache.nifi.processors.iceberg.plan.follow;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.plan.history.BranchTimeline;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.plan.history.Lineage;
import org.apache.nifi.processors.iceberg.plan.history.Parentage;
import org.apache.nifi.processors.iceberg.plan.history.Position;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.StepPlanner;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.jspecify.annotations.Nullable;

/** Finds a reader's next step in one state of a table. It reads manifests only to tell whether a commit changed data. */
public final class HistoryWalker {
    private final Table table;
    private final ReadSettings settings;
    private final Instant now;
    private final Resources resources;
    private final PinnedTable head;
    private final Cursor blank;
    private final Lineage branch;

    public HistoryWalker(Table table, ReadSettings settings, Instant now, Resources resources) {
        this.table = table;
        this.settings = settings;
        this.now = now;
        this.resources = resources;
        head = settings.version().pin(table);
        blank = new Cursor(History.identityOf(table), settings.stamp(head.schema()), Position.EMPTY_TABLE, null, null);
        branch = new Lineage(table, head.snapshot());
    }

    /**
     * The cursor with the step to deliver, or with no step if there is nothing to do. Null if a reader that has not
     * begun should not begin yet.
     */
    public @Nullable Cursor next(@Nullable Cursor stored) {
        if (settings.mode() == ReadMode.SNAPSHOT) {
            return stored != null && mismatch(stored) == null && canResume(stored) ? stored : wholeTable(blank);
        }
        if (stored == null) {
            return begin();
        }
        String mismatch = mismatch(stored);
        if (mismatch != null) {
            boolean sameTable = stored.tableUuid().equals(blank.tableUuid());
            return pastGap(
                    blank, mismatch, sameTable ? nearestOnBranch(stored.position()) : Position.at(head.snapshot()));
        }
        if (stored.step() == null) {
            return follow(stored.stamped(blank.settings()));
        }
        if (canResume(stored)) {
            return stored;
        }
        return settings.mode().readsCommits()
                ? pastGap(
                        stored,
                        "The snapshot that was being read, or its schema, has expired",
                        nearestOnBranch(stored.position()))
                : wholeTable(stored);
    }

    /** Goes past a step that cannot be planned because what it needs has expired. Throws any other failure. */
    public Cursor afterFailure(Cursor cursor, RuntimeException failure) {
        if (!StepPlanner.isHistoryGap(failure)) {
            throw failure;
        }
        Step step = Objects.requireNonNull(cursor.step());
        Snapshot unreadable = step.to(table);
        Cursor compared =
                step.isLeap() || step.fromSnapshotId() == null || unreadable == null ? null : leap(cursor, unreadable);
        return compared != null
                ? compared
                : pastGap(cursor, String.valueOf(failure.getMessage()), Position.at(unreadable));
    }

    /** The whole table again, because the user asks for it. */
    public Cursor reload() {
        return wholeTable(blank.past(new Gap(GapPolicy.RELOAD, "The table is named in Reload Tables")));
    }

    public Lag lag(Cursor cursor) {
        Snapshot newest = head.snapshot();
        Step step = cursor.step();
        Snapshot loading = step == null || step.fromSnapshotId() != null ? null : step.to(table);
        Position position = loading == null ? cursor.position() : Position.at(loading);
        if (newest == null) {
            return Lag.NONE;
        }
        Integer known = History.isExpired(table, position.snapshotId()) ? null : branch.commitsAfter(position);
        long commits = known != null
                ? known
                : position.sequenceNumber() > 0
                        ? Math.max(1, Math.abs(newest.sequenceNumber() - position.sequenceNumber()))
                        : branch.all().size();
        if (commits == 0 && loading == null) {
            return Lag.NONE;
        }
        // The time of a commit that the table has forgotten is not known, but it came after the cursor's.
        long since =
                loading == null && (known != null || commits == branch.all().size())
                        ? branch.newest((int) commits).getLast().timestampMillis()
                        : position.timestampMillis();
        return new Lag(
                commits + (loading == null ? 0 : 1),
                Math.max(0, TimeUnit.MILLISECONDS.toSeconds(now.toEpochMilli() - since)));
    }

    /** When the table's retention lets the cursor's snapshot expire, if three quarters of that time are over. */
    public @Nullable Instant nearExpiry(Cursor cursor) {
        Snapshot snapshot = History.find(
                table,
                cursor.step() != null && cursor.step().fromSnapshotId() == null
                        ? cursor.step().toSnapshotId()
                        : cursor.position().snapshotId());
        SnapshotRef ref = table.refs()
                .get(settings.version() instanceof TimeTravel.Ref named ? named.name() : SnapshotRef.MAIN_BRANCH);
        long retention = ref != null && ref.maxSnapshotAgeMs() != null
                ? ref.maxSnapshotAgeMs()
                : NumberUtils.toLong(
                        table.properties().get(TableProperties.MAX_SNAPSHOT_AGE_MS),
                        TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
        return snapshot == null || now.toEpochMilli() - snapshot.timestampMillis() < retention / 4 * 3
                ? null
                : Instant.ofEpochMilli(snapshot.timestampMillis()).plusMillis(retention);
    }

    /** How many steps are left once this one is delivered. */
    public int snapshotsBehind(Step step) {
        int undone = 0;
        Snapshot reached = step.to(table);
        for (Snapshot snapshot = reached; snapshot != null; snapshot = History.find(table, snapshot.parentId())) {
            Integer ahead = branch.commitsAfter(Position.at(snapshot));
            if (ahead != null) {
                return undone + ahead;
            }
            undone++;
        }
        return branch.all().size();
    }

    private @Nullable String mismatch(Cursor stored) {
        if (!stored.tableUuid().equals(blank.tableUuid())) {
            return "The table was recreated, or is another one: its UUID is %s, and the cursor is for %s"
                    .formatted(blank.tableUuid(), stored.tableUuid());
        }
        if (settings.accepts(stored.settings().fingerprint())) {
            return null;
        }
        List<String> changed = stored.settings().changedIn(blank.settings());
        if (changed == null) {
            return "A setting that defines the read has changed since the cursor was saved (Read Mode, Ref, Columns, Filter, Start From, Updates or Key Columns)";
        }
        return changed.isEmpty()
                ? null
                : String.join(" and ", changed) + (changed.size() == 1 ? " has" : " have")
                        + " changed since the cursor was saved";
    }

    private boolean canResume(Cursor cursor) {
        Step step = cursor.step();
        if (step == null
                || !table.schemas().containsKey(step.schemaId())
                || !isReadable(step.toSnapshotId(), step.to(table))) {
            return false;
        }
        if (step.isLeap()) {
            return isReadable(step.fromSnapshotId(), step.from(table));
        }
        // Without its parent's id, a commit could be mistaken for the target of a rollback that was being undone.
        Snapshot target = step.to(table);
        return target == null
                || Parentage.isRecorded(target)
                || !History.isExpired(table, step.fromSnapshotId())
                || new Parentage(table, target).isChildOf(cursor.position());
    }

    /** Expiry that deletes a snapshot's files deletes its manifest list with them. */
    private boolean isReadable(@Nullable Long id, @Nullable Snapshot snapshot) {
        return !History.isExpired(table, id)
                || (snapshot != null
                        && table.io()
                                .newInputFile(snapshot.manifestListLocation())
                                .exists());
    }

    /** Null if the files of the cursor's snapshot can no longer be listed. */
    private @Nullable Cursor leap(Cursor cursor, Snapshot target) {
        Position from = cursor.keeping(table).position();
        Step step = new Step(from.snapshotId(), target.snapshotId(), schemaFor(target), from.kept(table), null);
        return step.isLeap() && isReadable(from.snapshotId(), step.from(table)) ? cursor.taking(step) : null;
    }

    /** From a snapshot that the table has forgotten, to the oldest one after it that it still has. */
    private @Nullable Cursor leapOverGap(Cursor cursor) {
        Snapshot later = branch.all().reversed().stream()
                .filter(cursor.position()::isBefore)
                .findFirst()
                .orElse(settings.mode() == ReadMode.CHANGES ? head.snapshot() : null);
        // The rows of a table that was replaced need not fit its new columns.
        return later == null || new Parentage(table, later).isOnEmptyTable()
                ? null
                : leap(cursor, settings.netChanges() ? Objects.requireNonNull(head.snapshot()) : later);
    }

    private @Nullable Cursor begin() {
        return switch (settings.start()) {
            case Start.WholeTable whole -> head.snapshot() == null ? blank : wholeTable(blank);
            case Start.Latest latest -> blank.at(Position.at(head.snapshot()));
            case Start.Earliest earliest ->
                head.snapshot() == null || !settings.mode().readsCommits()
                        ? follow(blank)
                        : blank.taking(commit(null, branch.all().getLast()));
            case Start.AfterSnapshot snapshot -> follow(blank.at(startAfter(snapshot.id())));
            case Start.AfterTime after -> after.time().isAfter(now) ? null : beginAfter(after.time());
        };
    }

    private Position startAfter(long snapshotId) {
        Snapshot snapshot = table.snapshot(snapshotId);
        if (snapshot != null) {
            return Position.at(snapshot);
        }
        if (branch.leadsOnFrom(Position.expired(snapshotId, 0))) {
            return branch.origin();
        }
        throw IcebergReadException.configuration(
                "Cannot start after snapshot %d: it has expired with its child, or never existed"
                        .formatted(snapshotId));
    }

    private Cursor beginAfter(Instant time) {
        boolean main = !(settings.version() instanceof TimeTravel.Ref ref)
                || ref.name().equals(SnapshotRef.MAIN_BRANCH);
        Position start = new BranchTimeline(table, branch, main).at(time);
        if (start != null && History.find(table, start.snapshotId()) != null) {
            // Nothing was delivered yet, so only a reader of changes cares about a later rollback.
            boolean undone = settings.mode() == ReadMode.NEW_ROWS && commonAncestor(start) != null;
            return follow(blank.at(undone ? nearestOnBranch(start) : start));
        }
        if (start != null && branch.leadsOnFrom(start)) {
            return follow(blank.at(start));
        }
        if (!settings.mode().readsCommits()) {
            return wholeTable(blank);
        }
        return pastGap(
                blank,
                "Snapshots that may be later than Start Time %s have expired".formatted(time),
                start == null ? branch.origin() : nearestOnBranch(start));
    }

    private Cursor follow(Cursor cursor) {
        Integer ahead = branch.commitsAfter(cursor.position());
        if (!settings.mode().readsCommits()) {
            boolean unchanged = ahead != null
                    && !changesData(cursor.position(), branch.newest(ahead).reversed());
            return unchanged ? cursor.at(Position.at(head.snapshot())) : wholeTable(cursor);
        }
        if (ahead == null) {
            Cursor compared = History.isExpired(table, cursor.position().snapshotId()) ? leapOverGap(cursor) : null;
            return compared != null ? compared : leaveDeadEnd(cursor);
        }
        if (ahead > 1 && settings.netChanges()) {
            Snapshot newest = branch.newest(1).getFirst();
            Cursor net =
                    cursor.position().snapshotId() == null ? cursor.taking(commit(null, newest)) : leap(cursor, newest);
            if (net != null) {
                return net;
            }
        }
        return ahead == 0
                ? cursor
                : cursor.taking(commit(
                        cursor.position().snapshotId(), branch.newest(ahead).getLast()));
    }

    private Step commit(@Nullable Long parentId, Snapshot commit) {
        return new Step(parentId, commit.snapshotId(), schemaFor(commit));
    }

    private Cursor leaveDeadEnd(Cursor cursor) {
        Long at = cursor.position().snapshotId();
        Snapshot abandoned = History.find(table, at);
        Position nearest = nearestOnBranch(cursor.position());
        if (abandoned == null) {
            String what = at == null
                    ? "The table's first snapshots have"
                    : "Snapshot %d, where the cursor stands, and what led on from it have".formatted(at);
            return pastGap(cursor, what + " expired", nearest);
        }
        if (commonAncestor(cursor.position()) == null) {
            return pastGap(
                    cursor,
                    "No surviving history leads from snapshot %d, where the cursor stands, to the newest one: snapshots have expired, or the table was replaced"
                            .formatted(at),
                    nearest);
        }
        if (settings.mode() != ReadMode.CHANGES) {
            return pastGap(
                    cursor, "A rollback has undone snapshot %d, whose rows were delivered".formatted(at), nearest);
        }
        Cursor net = settings.netChanges() ? leap(cursor, branch.newest(1).getFirst()) : null;
        if (net != null) {
            return net;
        }
        Snapshot parent = Objects.requireNonNull(new Parentage(table, abandoned).survivor());
        return cursor.taking(new Step(at, parent.snapshotId(), schemaFor(abandoned)));
    }

    private @Nullable Position commonAncestor(Position position) {
        return new Lineage(table, History.find(table, position.snapshotId()))
                .all().stream()
                        .map(Position::at)
                        .filter(branch::leadsOnFrom)
                        .findFirst()
                        .orElse(null);
    }

    /** The place on the branch from which the least is lost, and nothing repeats. */
    private Position nearestOnBranch(Position position) {
        if (branch.leadsOnFrom(position)) {
            return position;
        }
        Position common = commonAncestor(position);
        if (common != null) {
            return common;
        }
        return branch.all().stream()
                .filter(snapshot -> position.sequenceNumber() > 0
                        ? snapshot.sequenceNumber() <= position.sequenceNumber()
                        : snapshot.timestampMillis() <= position.timestampMillis())
                .findFirst()
                .map(Position::at)
                .orElseGet(branch::origin);
    }

    private Cursor pastGap(Cursor cursor, String reason, Position skipTo) {
        Cursor marked = cursor.past(new Gap(settings.onGap(), reason));
        return switch (settings.onGap()) {
            case FAIL ->
                throw IcebergReadException.configuration(
                        reason
                                + ". The cursor is kept. To go on past this history gap, set On History Gap to 'reload' (emit the whole table again) or 'skip' (go on with what follows), or clear the processor's state");
            case RELOAD -> wholeTable(marked);
            case SKIP -> follow(marked.at(skipTo));
        };
    }

    private Cursor wholeTable(Cursor cursor) {
        return cursor.taking(new Step(
                null, Position.at(head.snapshot()).snapshotId(), head.schema().schemaId()));
    }

    /** A commit keeps the schema that it was made with, unless the settings name columns: those are today's names. */
    private int schemaFor(Snapshot commit) {
        return (settings.namesColumns() ? table.schema() : History.schemaOf(table, commit)).schemaId();
    }

    private boolean changesData(Position from, List<Snapshot> oldestFirst) {
        Long parentId = from.snapshotId();
        for (Snapshot commit : oldestFirst) {
            if (changesData(parentId, commit)) {
                return true;
            }
            parentId = commit.snapshotId();
        }
        return false;
    }

    private boolean changesData(@Nullable Long parentId, Snapshot commit) {
        Step step = new Step(parentId, commit.snapshotId(), table.schema().schemaId());
        if (History.isExpired(table, parentId)) {
            return !DataOperations.REPLACE.equals(commit.operation());
        }
        ReadSpec spec =
                new ReadSpec(step, RowKind.CHANGES, "", "", settings.zone(), now, UpdateStyle.DELETE_AND_INSERT, "");
        try (ScanPlan plan = StepPlanner.plan(table, spec, Expressions.alwaysTrue(), Long.MAX_VALUE, resources)) {
            return plan.metrics().splits() > 0;
        }
    }
}
