package org.apache.nifi.processors.iceberg.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;

/** Makes small tables whose first column, {@code id}, numbers their rows from 1. */
public final class SqlTables {
    public final Warehouse warehouse;

    public SqlTables(Path folder) {
        warehouse = new Warehouse(folder);
    }

    public Queries queries() {
        return Queries.on(warehouse);
    }

    /** @param columns a name and then a type, for each column after {@code id} */
    public static Schema schema(Object... columns) {
        List<Types.NestedField> fields =
                new ArrayList<>(List.of(Types.NestedField.required(1, "id", Types.IntegerType.get())));
        for (int index = 0; index < columns.length; index += 2) {
            Type type =
                    columns[index + 1] instanceof String name ? Types.fromTypeName(name) : (Type) columns[index + 1];
            fields.add(Types.NestedField.optional(fields.size() + 1, (String) columns[index], type));
        }
        return new Schema(fields);
    }

    /** A table with the column {@code x}, and all its values in one file. */
    public Table of(String name, String type, Object... values) {
        Table table = warehouse.create(name, schema("x", type));
        append(table, 1, values);
        return table;
    }

    /** A table with the column {@code x}, and a file for each value. Only its partitions, if it has any, can rule files out. */
    public Table spread(String name, String type, UnaryOperator<PartitionSpec.Builder> partitioning, Object... values) {
        Schema schema = schema("x", type);
        PartitionSpec spec =
                partitioning.apply(PartitionSpec.builderFor(schema)).build();
        Table table = warehouse.create(
                name,
                schema,
                spec,
                Map.of(
                        TableProperties.FORMAT_VERSION,
                        "3",
                        TableProperties.DEFAULT_WRITE_METRICS_MODE,
                        spec.isPartitioned() ? "none" : "full"));
        TableWriter writer = new TableWriter(table);
        AppendFiles append = table.newFastAppend();
        for (int index = 0; index < values.length; index++) {
            writer.write(List.of(writer.row(index + 1, values[index]))).forEach(append::appendFile);
        }
        append.commit();
        return table;
    }

    public static DataFile append(Table table, int firstId, Object... values) {
        TableWriter writer = new TableWriter(table);
        List<Record> rows = IntStream.range(0, values.length)
                .mapToObj(index -> writer.row(firstId + index, values[index]))
                .toList();
        return writer.append(rows).getFirst();
    }
}
