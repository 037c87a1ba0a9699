package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.TableShape;

/**
 * A table's rows.
 *
 * @param schema has the metadata columns that the query names after the table's own
 */
public record DataTable(PinnedTable pinned, Schema schema) implements QueryTable {
    private static final long UNKNOWN_ROWS = 1 << 20;

    /** @param named whether the query has a word */
    public static DataTable of(PinnedTable pinned, Predicate<String> named) {
        List<Types.NestedField> columns = new ArrayList<>(pinned.schema().columns());
        Predicate<String> wanted = name -> named.test(name) && pinned.schema().caseInsensitiveFindField(name) == null;
        Stream.of(
                        MetadataColumns.FILE_PATH,
                        MetadataColumns.ROW_POSITION,
                        MetadataColumns.SPEC_ID,
                        MetadataColumns.ROW_ID,
                        MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER)
                .filter(column -> wanted.test(column.name()))
                .forEach(columns::add);
        // That is Trino's name.
        if (wanted.test("$path") && !columns.contains(MetadataColumns.FILE_PATH)) {
            columns.add(Types.NestedField.from(MetadataColumns.FILE_PATH)
                    .withName("$path")
                    .build());
        }
        if (wanted.test(MetadataColumns.PARTITION_COLUMN_NAME)) {
            columns.add(partitionColumn(pinned));
        }
        return new DataTable(
                pinned, columns.size() == pinned.schema().columns().size() ? pinned.schema() : new Schema(columns));
    }

    /** It is NULL in a table that never had partitions. */
    static Types.NestedField partitionColumn(PinnedTable pinned) {
        List<Types.NestedField> fields = new TableLayout(pinned)
                .allPartitionFields().fields().stream()
                        .map(field -> Types.NestedField.optional(
                                PrunedColumn.FIRST_ADDED_ID + field.fieldId(), field.name(), field.type()))
                        .toList();
        return Types.NestedField.optional(
                MetadataColumns.PARTITION_COLUMN_ID,
                MetadataColumns.PARTITION_COLUMN_NAME,
                fields.isEmpty() ? Types.UnknownType.get() : Types.StructType.of(fields));
    }

    @Override
    public long rows() {
        Snapshot snapshot = pinned.snapshot();
        if (snapshot == null) {
            return 0;
        }
        String total = snapshot.summary() == null ? null : snapshot.summary().get(SnapshotSummary.TOTAL_RECORDS_PROP);
        return total != null && total.matches("\\d{1,18}") ? Long.parseLong(total) : UNKNOWN_ROWS;
    }

    @Override
    public OpenScan open(List<ColumnPath> columns, ScanFilter filter, QueryContext context) {
        return new DataScan(this, columns, filter, context);
    }

    @Override
    public TableShape shape(List<String> name) {
        return new TableShape(
                name,
                schema.asStruct(),
                Long.highestOneBit(rows()),
                schema.columns().stream()
                        .skip(pinned.schema().columns().size())
                        .map(Types.NestedField::name)
                        .collect(Collectors.toSet()));
    }
}
