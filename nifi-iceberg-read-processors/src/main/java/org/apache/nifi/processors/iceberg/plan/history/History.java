package org.apache.nifi.processors.iceberg.plan.history;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Facts about a table's snapshots that its metadata file alone gives. */
public final class History {
    private History() {}

    /** Tells a table from another of the same name. A version 1 table may have no UUID, and then its location serves. */
    public static String identityOf(Table table) {
        String uuid = table instanceof HasTableOperations stored
                ? stored.operations().current().uuid()
                : null;
        return uuid == null ? table.location() : uuid;
    }

    public static @Nullable Snapshot find(Table table, @Nullable Long snapshotId) {
        return snapshotId == null ? null : table.snapshot(snapshotId);
    }

    public static boolean isExpired(Table table, @Nullable Long snapshotId) {
        return snapshotId != null && table.snapshot(snapshotId) == null;
    }

    /** The schema that a snapshot was committed with, or the current one if the table does not know it. */
    public static Schema schemaOf(Table table, Snapshot snapshot) {
        Integer schemaId = snapshot.schemaId();
        return schemaId == null ? table.schema() : table.schemas().getOrDefault(schemaId, table.schema());
    }
}
