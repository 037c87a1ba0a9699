package org.apache.nifi.processors.iceberg.split;

import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * One move of a reader, from the rows of one snapshot to the rows of another. Mostly {@code from} is the parent of
 * {@code to}; it may have expired then. When a rollback is undone, {@code to} is the parent of {@code from}. A leap goes over
 * any number of commits, by comparing the files of its two ends.
 *
 * @param fromSnapshotId null for the empty table, so that the step is all the rows of {@code to}
 * @param toSnapshotId null for the empty table
 * @param schemaId the schema in which the rows are read
 * @param keptFrom only of a leap
 */
public record Step(
        @Nullable Long fromSnapshotId,
        @Nullable Long toSnapshotId,
        int schemaId,
        @Nullable KeptSnapshot keptFrom,
        @Nullable KeptSnapshot keptTo) {
    public Step(@Nullable Long fromSnapshotId, @Nullable Long toSnapshotId, int schemaId) {
        this(fromSnapshotId, toSnapshotId, schemaId, null, null);
    }

    public Step inSchema(int other) {
        return new Step(fromSnapshotId, toSnapshotId, other, keptFrom, keptTo);
    }

    public boolean isLeap() {
        return keptFrom != null;
    }

    /** Null for the empty table, and for a snapshot that neither the table nor the step has. */
    public @Nullable Snapshot from(Table table) {
        return find(table, fromSnapshotId, keptFrom);
    }

    public @Nullable Snapshot to(Table table) {
        return find(table, toSnapshotId, keptTo);
    }

    private static @Nullable Snapshot find(Table table, @Nullable Long id, @Nullable KeptSnapshot kept) {
        Snapshot known = id == null ? null : table.snapshot(id);
        return known != null || id == null || kept == null ? known : kept.in(table, id);
    }

    /** The same step, which outlasts the table's memory of its target. */
    public Step keepingTarget(Table table) {
        Snapshot target = toSnapshotId == null ? null : table.snapshot(toSnapshotId);
        return target == null
                ? this
                : new Step(fromSnapshotId, toSnapshotId, schemaId, keptFrom, KeptSnapshot.of(target));
    }
}
