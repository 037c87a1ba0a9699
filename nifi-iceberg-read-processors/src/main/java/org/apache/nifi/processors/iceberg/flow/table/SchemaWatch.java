package org.apache.nifi.processors.iceberg.flow.table;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.TypeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.name.TableLabels;
import org.apache.nifi.processors.iceberg.plan.follow.SchemaChange;
import org.jspecify.annotations.Nullable;

/** Finds how the schema of a step differs from that of the output before it, and holds the table if the user wants that. */
final class SchemaWatch {
    /** A repository may not store an attribute of more than 65,535 bytes. */
    private static final int LONGEST_CHANGE = 60_000;

    private SchemaWatch() {}

    /** The value of {@code iceberg.schema.change}, or null if no column that is read has changed. */
    static @Nullable String check(
            TableIdentifier name, BoundRead read, @Nullable Integer earlierId, @Nullable TableLabels accepted) {
        Schema schema = read.table().schema();
        if (earlierId == null || earlierId == schema.schemaId()) {
            return null;
        }
        Schema earlier = read.table().table().schemas().get(earlierId);
        Set<Integer> selected = TypeUtil.indexById(read.columns()).keySet();
        boolean all = Columns.parse(read.spec().columns()).hasAll();
        SchemaChange change =
                earlier == null ? null : SchemaChange.between(earlier, schema, id -> all || selected.contains(id));
        List<String> breaks = change == null ? List.of("follows one that the table no longer has") : change.breaks();
        if (accepted != null && !breaks.isEmpty() && !accepted.of(name).contains(Integer.toString(schema.schemaId()))) {
            throw IcebergReadException.configuration(
                    "Schema %d %s, so the table is held before its first row. Change what is downstream, then add %s:%1$d to Accepted Schemas"
                            .formatted(schema.schemaId(), String.join(", ", breaks), name.name()));
        }
        String json = change == null ? null : change.toJson();
        if (json == null || json.getBytes(StandardCharsets.UTF_8).length > LONGEST_CHANGE) {
            return "{\"from-schema-id\":%d,\"to-schema-id\":%d}".formatted(earlierId, schema.schemaId());
        }
        return change != null && change.columns().isEmpty() ? null : json;
    }
}
