package org.apache.nifi.processors.iceberg.plan.history;

import org.apache.iceberg.Snapshot;
import org.apache.nifi.processors.iceberg.plan.manifest.SnapshotTotals;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot up to which a reader has delivered everything. The other values still place the reader in the history
 * once that snapshot has expired.
 *
 * @param snapshotId null for the table before its first commit
 * @param sequenceNumber 0 if it is not known, as in a version 1 table
 * @param totals as {@link SnapshotTotals} writes them; empty if they are not known
 */
public record Position(@Nullable Long snapshotId, long timestampMillis, long sequenceNumber, String totals) {
    public static final Position EMPTY_TABLE = expired(null, 0);

    public static Position at(@Nullable Snapshot snapshot) {
        return snapshot == null
                ? EMPTY_TABLE
                : new Position(
                        snapshot.snapshotId(),
                        snapshot.timestampMillis(),
                        snapshot.sequenceNumber(),
                        SnapshotTotals.after(snapshot));
    }

    public static Position expired(@Nullable Long snapshotId, long timestampMillis) {
        return new Position(snapshotId, timestampMillis, 0, "");
    }
}
