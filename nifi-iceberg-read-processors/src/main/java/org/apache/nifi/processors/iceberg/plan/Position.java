package org.apache.nifi.processors.iceberg.plan;

import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot up to which a reader has delivered everything.
 *
 * @param snapshotId null for the table before its first commit
 * @param timestampMillis that snapshot's time, which still places the reader in the history once it has expired
 */
public record Position(@Nullable Long snapshotId, long timestampMillis) {
    static final Position EMPTY_TABLE = new Position(null, 0);

    static Position at(@Nullable Snapshot snapshot) {
        return snapshot == null ? EMPTY_TABLE : new Position(snapshot.snapshotId(), snapshot.timestampMillis());
    }

    static Position before(Snapshot snapshot) {
        return new Position(snapshot.parentId(), snapshot.timestampMillis() - 1);
    }
}
