package org.apache.nifi.processors.iceberg.plan.history;

import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.plan.manifest.SnapshotTotals;
import org.apache.nifi.processors.iceberg.split.KeptSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot up to which a reader has delivered everything. The other values still place the reader in the history
 * once that snapshot has expired.
 *
 * @param snapshotId null for the table before its first commit
 * @param sequenceNumber 0 if it is not known, as in a version 1 table
 * @param totals as {@link SnapshotTotals} writes them; empty if they are not known
 * @param manifestList starts with {@code ./} if it is in the table's folder; empty if it is not known
 */
public record Position(
        @Nullable Long snapshotId, long timestampMillis, long sequenceNumber, String totals, String manifestList) {
    public static final Position EMPTY_TABLE = expired(null, 0);

    private static final String IN_TABLE = "./";

    public static Position at(@Nullable Snapshot snapshot) {
        return snapshot == null
                ? EMPTY_TABLE
                : new Position(
                        snapshot.snapshotId(),
                        snapshot.timestampMillis(),
                        snapshot.sequenceNumber(),
                        SnapshotTotals.after(snapshot),
                        Objects.requireNonNullElse(snapshot.manifestListLocation(), ""));
    }

    public static Position expired(@Nullable Long snapshotId, long timestampMillis) {
        return new Position(snapshotId, timestampMillis, 0, "", "");
    }

    /** Shorter, since thousands of cursors must fit a cluster's state. */
    public Position relativeTo(Table table) {
        String folder = table.location() + "/";
        return manifestList.startsWith(folder)
                ? new Position(
                        snapshotId,
                        timestampMillis,
                        sequenceNumber,
                        totals,
                        IN_TABLE + manifestList.substring(folder.length()))
                : this;
    }

    /** Null if the manifest list is not known. */
    public @Nullable KeptSnapshot kept(Table table) {
        if (snapshotId == null || manifestList.isEmpty()) {
            return null;
        }
        String list = manifestList.startsWith(IN_TABLE)
                ? table.location() + "/" + manifestList.substring(IN_TABLE.length())
                : manifestList;
        return KeptSnapshot.of(snapshotId, sequenceNumber, timestampMillis, list);
    }

    public boolean isBefore(Snapshot snapshot) {
        return sequenceNumber > 0
                ? sequenceNumber < snapshot.sequenceNumber()
                : timestampMillis < snapshot.timestampMillis();
    }
}
