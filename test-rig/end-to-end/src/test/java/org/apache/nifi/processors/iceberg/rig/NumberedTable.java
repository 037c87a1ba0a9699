package org.apache.nifi.processors.iceberg.rig;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;

/** A table whose rows follow from their ids, which count up from 0. */
final class NumberedTable {
    static final String NAME = "numbers";

    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "name", Types.StringType.get()),
            Types.NestedField.optional(3, "amount", Types.DecimalType.of(12, 2)));

    private final Warehouse warehouse;
    private final Table table;
    private long rows;

    NumberedTable(Path folder) {
        this(folder, NAME);
    }

    NumberedTable(Path folder, String name) {
        warehouse = new Warehouse(folder);
        table = warehouse.create(
                name,
                SCHEMA,
                PartitionSpec.unpartitioned(),
                Map.of(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true"));
    }

    Warehouse warehouse() {
        return warehouse;
    }

    Table table() {
        return table;
    }

    /** How many ids were written. */
    long rows() {
        return rows;
    }

    NumberedTable append(int files, int rowsInEach) {
        AppendFiles append = table.newFastAppend();
        for (int file = 0; file < files; file++) {
            append.appendFile(write(FileFormat.PARQUET, rowsInEach));
        }
        append.commit();
        return this;
    }

    /** Writes the next ids to a file, and commits nothing. */
    DataFile write(FileFormat format, int count) {
        TableWriter writer = new TableWriter(table, format);
        List<Record> records = LongStream.range(rows, rows + count)
                .mapToObj(id -> writer.row(id, name(id), amount(id)))
                .toList();
        rows += count;
        return writer.write(records).getFirst();
    }

    /** Each row as its values with commas between them. */
    List<String> expected() {
        return LongStream.range(0, rows)
                .mapToObj(id -> line(id, name(id), amount(id)))
                .toList();
    }

    static String line(Object id, Object name, BigDecimal amount) {
        return id + "," + name + "," + amount.setScale(2);
    }

    static List<String> lines(List<Delivery> jsonFlowFiles) {
        return Reading.rows(jsonFlowFiles).stream()
                .map(row -> line(
                        row.get("id"),
                        row.get("name").asText(),
                        row.get("amount").decimalValue()))
                .toList();
    }

    private static String name(long id) {
        return "東京-" + id;
    }

    private static BigDecimal amount(long id) {
        return BigDecimal.valueOf(id * 7, 2);
    }
}
