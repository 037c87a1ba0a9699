package org.apache.nifi.processors.iceberg.plan.scan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestEntries;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestInput;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestSlice;
import org.apache.nifi.processors.iceberg.plan.manifest.SnapshotTotals;

/**
 * What a commit did, by the statuses in its own manifests. That is all there is once its parent has expired. The
 * specification does not make writers mark the files that they remove, so the marks must agree with the summary.
 */
final class CommitManifests {
    private static final int DELETED = 2;
    private static final Schema STATUS_AND_SNAPSHOT = new Schema(
            Types.NestedField.required(0, "status", Types.IntegerType.get()),
            Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()));

    private final Snapshot commit;
    private final ManifestScanner manifests;
    private final SnapshotChanges marked;

    /** The positions of a manifest's entries. */
    private record Statuses(BitSet removed, BitSet kept, BitSet added) {}

    CommitManifests(Table table, Snapshot commit, ManifestScanner manifests) {
        this.commit = commit;
        this.manifests = manifests;
        this.marked = SnapshotChanges.builderFor(manifests.readable(table))
                .snapshot(commit)
                .build();
    }

    FileDiff diff(List<ManifestFile> listed, ManifestContent content) {
        FileDiff diff = FileDiff.empty();
        long removed = 0;
        long added = 0;
        for (ManifestFile manifest : listed) {
            if (manifest.snapshotId() != commit.snapshotId()) {
                diff.kept().add(ManifestSlice.live(manifest));
                continue;
            }
            Statuses statuses = statuses(manifest);
            if (!statuses.removed().isEmpty()) {
                diff.removed().add(ManifestSlice.deleted(manifest, removedFiles(manifest, statuses.removed())));
            }
            if (!statuses.kept().isEmpty()) {
                diff.kept().add(ManifestSlice.live(manifest, statuses.kept()));
            }
            if (!statuses.added().isEmpty()) {
                diff.added().add(ManifestSlice.live(manifest, statuses.added()));
            }
            removed += statuses.removed().cardinality();
            added += statuses.added().cardinality();
        }
        boolean data = content == ManifestContent.DATA;
        requireCount(data ? SnapshotSummary.ADDED_FILES_PROP : SnapshotSummary.ADDED_DELETE_FILES_PROP, added);
        requireCount(data ? SnapshotSummary.DELETED_FILES_PROP : SnapshotSummary.REMOVED_DELETE_FILES_PROP, removed);
        boolean counted = SnapshotTotals.count(commit, SnapshotSummary.TOTAL_DATA_FILES_PROP) >= 0;
        if (!counted && !DataOperations.APPEND.equals(commit.operation())) {
            throw unknown(
                    "its summary has no counts that would show whether its manifests name all the files that it removed");
        }
        return diff;
    }

    private void requireCount(String name, long found) {
        long promised = SnapshotTotals.count(commit, name);
        if (promised > found) {
            throw unknown("its summary gives " + name + " as " + promised + ", but its manifests name " + found);
        }
    }

    private IcebergReadException unknown(String reason) {
        return HistoryGap.because("The changes of snapshot " + commit.snapshotId()
                + " cannot be known exactly: its parent has expired, and " + reason);
    }

    private Statuses statuses(ManifestFile manifest) {
        Statuses statuses = new Statuses(new BitSet(), new BitSet(), new BitSet());
        try (CloseableIterable<StructLike> entries = InternalData.read(
                        FileFormat.fromFileName(manifest.path()),
                        new ManifestInput(manifests.io(), manifest, manifests.layout()))
                .project(STATUS_AND_SNAPSHOT)
                .build()) {
            int position = 0;
            for (StructLike entry : entries) {
                manifests.resources().check();
                Long snapshotId = entry.get(1, Long.class);
                boolean own = snapshotId == null || snapshotId == commit.snapshotId();
                if (entry.get(0, Integer.class) == DELETED) {
                    statuses.removed().set(position, own);
                } else {
                    (own ? statuses.added() : statuses.kept()).set(position);
                }
                position++;
            }
        } catch (IOException | RuntimeException failure) {
            throw ManifestEntries.failure(manifest, failure);
        }
        return statuses;
    }

    private List<ContentFile<?>> removedFiles(ManifestFile manifest, BitSet positions) {
        List<ContentFile<?>> files = new ArrayList<>();
        try {
            for (ContentFile<?> file : manifest.content() == ManifestContent.DATA
                    ? marked.removedDataFiles()
                    : marked.removedDeleteFiles()) {
                if (manifest.path().equals(file.manifestLocation()) && positions.get(ManifestSlice.positionOf(file))) {
                    files.add(file);
                }
            }
        } catch (RuntimeException failure) {
            throw ManifestEntries.failure(manifest, failure);
        }
        if (commit.sequenceNumber() > 0 && files.stream().anyMatch(file -> file.dataSequenceNumber() == null)) {
            throw unknown("manifest " + manifest.path() + " gives no sequence number for a removed file");
        }
        return files;
    }
}
