package org.apache.nifi.processors.iceberg.plan.history;

import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestLists;
import org.apache.nifi.processors.iceberg.plan.manifest.SnapshotTotals;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot was committed on, where its parent id does not say. PyIceberg's expiry erases the id from the
 * surviving child, some writers never record one, and others give their first snapshot a parent that never existed.
 */
public final class Parentage {
    private final Table table;
    private final Snapshot snapshot;
    private @Nullable List<ManifestFile> manifests;

    public Parentage(Table table, Snapshot snapshot) {
        this.table = table;
        this.snapshot = snapshot;
    }

    /** False also for the placeholders 0 and -1. */
    public static boolean isRecorded(Snapshot snapshot) {
        Long parentId = snapshot.parentId();
        return parentId != null && parentId != 0 && parentId != -1;
    }

    /** The parent, if the table still has it. */
    public @Nullable Snapshot survivor() {
        Snapshot named = History.find(table, snapshot.parentId());
        if (named != null || isRecorded(snapshot)) {
            return named;
        }
        Snapshot previous = table.history().isEmpty() ? previousInSequence() : History.find(table, previousInLog());
        return previous != null && mayDirectlyFollow(previous) && !isOnEmptyTable() ? previous : null;
    }

    /** Whether no commit came before this one. */
    boolean isFirstCommit() {
        boolean noneExpired = snapshot.sequenceNumber() > 0 ? allSurviveAfter(0) : !isRecorded(snapshot);
        return noneExpired && isOnEmptyTable();
    }

    /** Whether the commit kept and removed nothing, as the first does, and one that replaces the table. */
    public boolean isOnEmptyTable() {
        return !SnapshotTotals.showsEarlierData(snapshot)
                && manifests().stream()
                        .allMatch(manifest -> manifest.snapshotId() == snapshot.snapshotId()
                                && Objects.requireNonNullElse(manifest.existingFilesCount(), 0) == 0
                                && Objects.requireNonNullElse(manifest.deletedFilesCount(), 0) == 0);
    }

    /** Whether an expired snapshot was the parent. */
    public boolean isChildOf(Position expired) {
        if (Objects.equals(expired.snapshotId(), before().snapshotId())) {
            return true;
        }
        if (isRecorded(snapshot)) {
            return false;
        }
        if (Objects.equals(expired.snapshotId(), previousInLog()) && !isOnEmptyTable()) {
            return true;
        }
        boolean sameTotals = !expired.totals().isEmpty() && expired.totals().equals(SnapshotTotals.before(snapshot));
        if (snapshot.sequenceNumber() == 0) {
            return sameTotals;
        }
        // An inherited manifest shows that it was an ancestor, and was not rolled back.
        OptionalLong inherited = manifests().stream()
                .filter(manifest -> manifest.snapshotId().equals(expired.snapshotId()))
                .mapToLong(ManifestFile::sequenceNumber)
                .max();
        return (sameTotals || inherited.isPresent()) && allSurviveAfter(inherited.orElse(expired.sequenceNumber()));
    }

    /** The place of the expired parent. If its id is lost, the complement of the child's id stands for it. */
    Position before() {
        return Position.expired(
                isRecorded(snapshot) ? snapshot.parentId() : ~snapshot.snapshotId(), snapshot.timestampMillis() - 1);
    }

    private boolean mayDirectlyFollow(Snapshot previous) {
        if (snapshot.sequenceNumber() > 0) {
            return allSurviveAfter(previous.sequenceNumber());
        }
        String totals = SnapshotTotals.after(previous);
        return totals.isEmpty() || totals.equals(SnapshotTotals.before(snapshot));
    }

    /** Each commit takes the next sequence number, so a missing number is a commit that has expired. */
    private boolean allSurviveAfter(long earlier) {
        long survivors = snapshots()
                .mapToLong(Snapshot::sequenceNumber)
                .filter(number -> number > earlier && number < snapshot.sequenceNumber())
                .distinct()
                .count();
        return survivors == snapshot.sequenceNumber() - earlier - 1;
    }

    private @Nullable Long previousInLog() {
        int index =
                table.history().stream().map(HistoryEntry::snapshotId).toList().indexOf(snapshot.snapshotId());
        return index > 0 ? table.history().get(index - 1).snapshotId() : null;
    }

    private @Nullable Snapshot previousInSequence() {
        return snapshots()
                .filter(other -> other.sequenceNumber() == snapshot.sequenceNumber() - 1)
                .findFirst()
                .orElse(null);
    }

    private Stream<Snapshot> snapshots() {
        return StreamSupport.stream(table.snapshots().spliterator(), false);
    }

    private List<ManifestFile> manifests() {
        if (manifests == null) {
            manifests = ManifestLists.read(snapshot, table.io());
        }
        return manifests;
    }
}
