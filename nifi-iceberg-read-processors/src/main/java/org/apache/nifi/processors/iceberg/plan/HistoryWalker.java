package org.apache.nifi.processors.iceberg.plan;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Finds a reader's next step in one state of a table. It reads manifests only to tell whether a commit changed data. */
public final class HistoryWalker {
    private final Table table;
    private final ReadSettings settings;
    private final Instant now;
    private final Cancellation cancellation;
    private final PinnedTable head;
    private final Cursor blank;
    /** The followed branch, newest first. */
    private final List<Snapshot> branch;
    /** For each snapshot that the branch leads on from, how many commits follow it. The key null is the empty table. */
    private final Map<@Nullable Long, Integer> commitsAfter = new HashMap<>();

    public HistoryWalker(Table table, ReadSettings settings, Instant now, Cancellation cancellation) {
        this.table = table;
        this.settings = settings;
        this.now = now;
        this.cancellation = cancellation;
        head = settings.version().pin(table);
        blank = new Cursor(History.identityOf(table), settings.fingerprint(), Position.EMPTY_TABLE, null, null);
        branch = History.ancestors(table, head.snapshot());
        branch.forEach(snapshot -> commitsAfter.put(snapshot.snapshotId(), commitsAfter.size()));
        commitsAfter.put(branch.isEmpty() ? null : branch.getLast().parentId(), branch.size());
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
            return follow(stored);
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
        Snapshot unreadable =
                History.find(table, Objects.requireNonNull(cursor.step()).toSnapshotId());
        return pastGap(cursor, String.valueOf(failure.getMessage()), Position.at(unreadable));
    }

    /** How many steps are left once this one is delivered. */
    public int snapshotsBehind(Step step) {
        int undone = 0;
        for (Snapshot snapshot : History.ancestors(table, History.find(table, step.toSnapshotId()))) {
            Integer ahead = commitsAfter.get(snapshot.snapshotId());
            if (ahead != null) {
                return undone + ahead;
            }
            undone++;
        }
        return branch.size();
    }

    private @Nullable String mismatch(Cursor stored) {
        if (!stored.tableUuid().equals(blank.tableUuid())) {
            return "The table was recreated, or is another one: its UUID is %s, and the cursor is for %s"
                    .formatted(blank.tableUuid(), stored.tableUuid());
        }
        return stored.fingerprint().equals(blank.fingerprint())
                ? null
                : "A setting that defines the read has changed since the cursor was saved (Read Mode, Ref, Columns, Filter, Start From, Updates or Key Columns)";
    }

    private boolean canResume(Cursor cursor) {
        Step step = cursor.step();
        return step != null
                && !History.isExpired(table, step.toSnapshotId())
                && table.schemas().containsKey(step.schemaId());
    }

    private @Nullable Cursor begin() {
        return switch (settings.start()) {
            case Start.WholeTable whole -> branch.isEmpty() ? blank : wholeTable(blank);
            case Start.Latest latest -> blank.at(Position.at(head.snapshot()));
            case Start.Earliest earliest ->
                branch.isEmpty() || !settings.mode().readsCommits()
                        ? follow(blank)
                        : blank.taking(new Step(null, branch.getLast().snapshotId(), schemaFor(branch.getLast())));
            case Start.AfterSnapshot snapshot -> follow(blank.at(startAfter(snapshot.id())));
            case Start.AfterTime after -> after.time().isAfter(now) ? null : beginAfter(after.time());
        };
    }

    private Position startAfter(long snapshotId) {
        Snapshot snapshot = table.snapshot(snapshotId);
        if (snapshot != null) {
            return Position.at(snapshot);
        }
        if (commitsAfter.containsKey(snapshotId)) {
            return Position.before(branch.getLast());
        }
        throw IcebergReadException.configuration(
                "Cannot start after snapshot %d: it has expired with its child, or never existed"
                        .formatted(snapshotId));
    }

    private Cursor beginAfter(Instant time) {
        Position start = lastAtOrBefore(time.toEpochMilli());
        return History.isExpired(table, start.snapshotId()) && settings.mode().readsCommits()
                ? pastGap(blank, "Snapshots that may be later than Start Time %s have expired".formatted(time), start)
                : follow(blank.at(start));
    }

    private Cursor follow(Cursor cursor) {
        Long at = cursor.position().snapshotId();
        Integer ahead = commitsAfter.get(at);
        if (!settings.mode().readsCommits()) {
            boolean unchanged =
                    ahead != null && branch.subList(0, ahead).stream().noneMatch(this::changesData);
            return unchanged ? cursor.at(Position.at(head.snapshot())) : wholeTable(cursor);
        }
        if (ahead == null) {
            return leaveDeadEnd(cursor);
        }
        if (ahead == 0) {
            return cursor;
        }
        Snapshot commit = branch.get(ahead - 1);
        return cursor.taking(new Step(at, commit.snapshotId(), schemaFor(commit)));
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
        if (commonAncestor(abandoned) == null) {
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
        return cursor.taking(new Step(at, abandoned.parentId(), schemaFor(abandoned)));
    }

    private @Nullable Snapshot commonAncestor(@Nullable Snapshot snapshot) {
        return History.ancestors(table, snapshot).stream()
                .filter(ancestor -> commitsAfter.containsKey(ancestor.snapshotId()))
                .findFirst()
                .orElse(null);
    }

    /** The place on the branch from which the least is lost, and nothing repeats. */
    private Position nearestOnBranch(Position position) {
        if (commitsAfter.containsKey(position.snapshotId())) {
            return position;
        }
        Snapshot common = commonAncestor(History.find(table, position.snapshotId()));
        return common == null ? lastAtOrBefore(position.timestampMillis()) : Position.at(common);
    }

    private Position lastAtOrBefore(long timestampMillis) {
        return branch.stream()
                .filter(snapshot -> snapshot.timestampMillis() <= timestampMillis)
                .findFirst()
                .map(Position::at)
                .orElseGet(() -> branch.isEmpty() ? Position.EMPTY_TABLE : Position.before(branch.getLast()));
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

    private boolean changesData(Snapshot commit) {
        Step step =
                new Step(commit.parentId(), commit.snapshotId(), table.schema().schemaId());
        if (History.isExpired(table, commit.parentId())) {
            return !DataOperations.REPLACE.equals(commit.operation());
        }
        ReadSpec spec =
                new ReadSpec(step, RowKind.CHANGES, "", "", settings.zone(), now, UpdateStyle.DELETE_AND_INSERT, "");
        try (ScanPlan plan = StepPlanner.plan(table, spec, Expressions.alwaysTrue(), Long.MAX_VALUE, cancellation)) {
            return plan.metrics().splits() > 0;
        }
    }
}
