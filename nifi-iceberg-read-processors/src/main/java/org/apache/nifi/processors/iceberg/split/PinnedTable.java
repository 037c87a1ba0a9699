package org.apache.nifi.processors.iceberg.split;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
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

    /**
     * The table's schemas in the order in which to look a field id up: this one, the earlier ones, and the later ones. A
     * table that is replaced keeps the id of a column's name, whatever its new type, so the latest type may be wrong.
     */
    public List<Schema> schemasNearestFirst() {
        int own = schema.schemaId();
        Stream<Schema> others = table.schemas().values().stream()
                .filter(other -> other.schemaId() != own)
                .sorted(Comparator.comparing((Schema other) -> other.schemaId() > own)
                        .thenComparingInt(other -> Math.abs(other.schemaId() - own)));
        return Stream.concat(Stream.of(schema), others).toList();
    }
}
