package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.List;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.plan.history.Parentage;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.SnapshotTotals;
import org.apache.nifi.processors.iceberg.split.Step;
import org.jspecify.annotations.Nullable;

/**
 * The files on both sides of a step, as positions in manifests.
 *
 * @param equalityDeletes false if the summaries say that neither side has any
 * @param oneSideExpired whether files that only that side had may be gone from storage
 */
record StepFiles(FileDiff data, FileDiff deletes, boolean equalityDeletes, boolean oneSideExpired) {
    static StepFiles of(Table table, Step step, ManifestScanner manifests) {
        Long fromId = step.fromSnapshotId();
        Long toId = step.toSnapshotId();
        Snapshot from = step.from(table);
        Snapshot to = step.to(table);
        if (step.isLeap() && from != null && to != null) {
            StepFiles compared = between(from, to, manifests);
            return new StepFiles(
                    compared.data, compared.deletes, compared.equalityDeletes, History.isExpired(table, fromId));
        }
        if (!step.isLeap()
                && to != null
                && fromId != null
                && (fromId.equals(to.parentId()) || (from == null && !Parentage.isRecorded(to)))) {
            return ofCommit(table, from, to, manifests);
        }
        if (from != null && toId != null && toId.equals(from.parentId())) {
            StepFiles undone = ofCommit(table, to, from, manifests);
            return new StepFiles(
                    undone.data.reversed(), undone.deletes.reversed(), undone.equalityDeletes, undone.oneSideExpired);
        }
        if ((fromId != null && from == null) || (toId != null && to == null)) {
            throw HistoryGap.because("Table " + table.name() + " has no snapshot "
                    + (toId != null && to == null ? toId : fromId) + ". It may have expired");
        }
        return between(from, to, manifests);
    }

    /** Either side may be the empty table. */
    static StepFiles between(@Nullable Snapshot from, @Nullable Snapshot to, ManifestScanner manifests) {
        return between(
                listOf(from, manifests),
                listOf(to, manifests),
                mayHaveEqualityDeletes(from) || mayHaveEqualityDeletes(to),
                manifests);
    }

    private static StepFiles between(
            List<ManifestFile> before, List<ManifestFile> after, boolean equalityDeletes, ManifestScanner manifests) {
        FileDiff deletes = FileDiff.between(
                only(before, ManifestContent.DELETES), only(after, ManifestContent.DELETES), manifests);
        FileDiff data =
                FileDiff.between(only(before, ManifestContent.DATA), only(after, ManifestContent.DATA), manifests);
        return new StepFiles(data, deletes, equalityDeletes && !deletes.isEmpty(), false);
    }

    private static StepFiles ofCommit(
            Table table, @Nullable Snapshot parent, Snapshot commit, ManifestScanner manifests) {
        if (DataOperations.REPLACE.equals(commit.operation())) {
            return between(null, null, manifests);
        }
        List<ManifestFile> after = listOf(commit, manifests);
        List<ManifestFile> before = parent == null ? null : listUnlessGone(parent, manifests);
        if (before != null) {
            return between(before, after, mayHaveEqualityDeletes(parent) || mayHaveEqualityDeletes(commit), manifests);
        }
        CommitManifests record = new CommitManifests(table, commit, manifests);
        return new StepFiles(
                record.diff(only(after, ManifestContent.DATA), ManifestContent.DATA),
                record.diff(only(after, ManifestContent.DELETES), ManifestContent.DELETES),
                true,
                true);
    }

    /** The parent may have expired since the table was loaded. */
    private static @Nullable List<ManifestFile> listUnlessGone(Snapshot parent, ManifestScanner manifests) {
        try {
            return listOf(parent, manifests);
        } catch (IcebergReadException failure) {
            if (failure.getCause() instanceof NotFoundException) {
                return null;
            }
            throw failure;
        }
    }

    private static List<ManifestFile> listOf(@Nullable Snapshot snapshot, ManifestScanner manifests) {
        return snapshot == null ? List.of() : manifests.listOf(snapshot);
    }

    private static List<ManifestFile> only(List<ManifestFile> manifests, ManifestContent content) {
        return manifests.stream()
                .filter(manifest -> manifest.content() == content)
                .toList();
    }

    /** A wrong answer only costs speed: it decides whether statistics are read to rule out equality deletes. */
    private static boolean mayHaveEqualityDeletes(@Nullable Snapshot snapshot) {
        return snapshot != null && SnapshotTotals.count(snapshot, SnapshotSummary.TOTAL_EQ_DELETES_PROP) != 0;
    }
}
