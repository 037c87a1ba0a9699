package org.apache.nifi.processors.iceberg.split;

import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A table at one snapshot, in the schema that it is read with. Holding the table keeps its FileIO open.
 *
 * @param snapshot null if the table has none, and so no rows
 */
public record PinnedTable(Table table, @Nullable Snapshot snapshot, Schema schema) {
    public static PinnedTable current(Table table) {
        return new PinnedTable(table, table.currentSnapshot(), table.schema());
    }
}
