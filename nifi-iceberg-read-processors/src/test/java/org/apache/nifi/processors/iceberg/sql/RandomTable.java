package org.apache.nifi.processors.iceberg.sql;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.testing.DuckDb;

/** A small table of edge values, with a random layout and random deletes, and its live rows in DuckDB. */
final class RandomTable {
    private static final Types.StructType INNER = Types.StructType.of(
            Types.NestedField.optional(101, "i", Types.IntegerType.get()),
            Types.NestedField.optional(102, "s", Types.StringType.get()));
    private static final int WRITES = 3;

    private final Random random;
    private final Map<Integer, String> liveRows = new LinkedHashMap<>();
    private final FileFormat format;
    private int nextId;
    final Table table;
    /** The column that the table is partitioned by, which predicates should favour. */
    final RandomColumn partitionColumn;

    RandomTable(Random random, DuckDb duck) {
        this.random = random;
        List<Types.NestedField> fields =
                new ArrayList<>(List.of(Types.NestedField.required(1, "id", Types.IntegerType.get())));
        for (RandomColumn column : RandomColumn.values()) {
            fields.add(Types.NestedField.optional(fields.size() + 1, column.label(), column.type));
        }
        fields.add(Types.NestedField.optional(100, "st", INNER));
        partitionColumn = pick(random, List.of(RandomColumn.values()));
        Schema schema = new Schema(fields);
        InMemoryCatalog catalog = new InMemoryCatalog();
        catalog.initialize("random", Map.of());
        catalog.createNamespace(Namespace.of("db"));
        table = catalog.createTable(
                TableIdentifier.of("db", "t"),
                schema,
                spec(schema),
                Map.of(
                        TableProperties.FORMAT_VERSION, pick(random, List.of("2", "3")),
                        TableProperties.PARQUET_COMPRESSION, "uncompressed",
                        TableProperties.DEFAULT_WRITE_METRICS_MODE,
                                pick(
                                        random,
                                        List.of("full", "full", "truncate(16)", "truncate(1)", "counts", "none"))));
        boolean deletes = random.nextInt(3) == 0;
        // The others take many times as long to open.
        format = random.nextInt(10) == 0 ? pick(random, List.of(FileFormat.ORC, FileFormat.AVRO)) : FileFormat.PARQUET;
        AppendFiles append = table.newFastAppend();
        RowDelta delta = table.newRowDelta();
        for (int write = 0; write < WRITES; write++) {
            write(new TableWriter(table, format), append, deletes && random.nextBoolean() ? delta : null);
        }
        append.commit();
        if (deletes) {
            delta.commit();
        }
        String columns = Stream.of(RandomColumn.values())
                .map(column -> column.label() + " " + column.duckType)
                .collect(Collectors.joining(", "));
        duck.execute("CREATE OR REPLACE TABLE t (id INTEGER, " + columns + ", st STRUCT(i INTEGER, s VARCHAR))");
        duck.execute(liveRows.values().stream()
                .map(row -> "INSERT INTO t VALUES " + row)
                .collect(Collectors.joining(";", "SELECT 1;", "")));
    }

    static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private PartitionSpec spec(Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        String column = partitionColumn.label();
        return (switch (random.nextInt(5) == 0 ? "none" : pick(random, partitionColumn.transforms())) {
                    case "identity" -> spec.identity(column);
                    case "bucket" -> spec.bucket(column, 3);
                    case "truncate" ->
                        spec.truncate(
                                column,
                                partitionColumn.type.equals(Types.StringType.get()) ? 2 : pick(random, List.of(1, 10)));
                    case "year" -> spec.year(column);
                    case "month" -> spec.month(column);
                    case "day" -> spec.day(column);
                    case "hour" -> spec.hour(column);
                    default -> spec;
                })
                .build();
    }

    /** Each file draws on few values, so that its statistics rule out many predicates. */
    private void write(TableWriter writer, AppendFiles append, RowDelta deletes) {
        Map<RandomColumn, List<String>> pools = new EnumMap<>(RandomColumn.class);
        for (RandomColumn column : RandomColumn.values()) {
            pools.put(
                    column,
                    Stream.generate(() -> random.nextInt(5) == 0 ? null : pick(random, column.values))
                            .limit(column == partitionColumn ? 2 : 1 + random.nextInt(3))
                            .toList());
        }
        List<Record> rows =
                Stream.generate(() -> row(pools)).limit(1 + random.nextInt(7)).toList();
        List<DataFile> files = writer.write(rows);
        files.forEach(append::appendFile);
        if (deletes != null) {
            // The first file starts with the first row.
            DataFile file = files.getFirst();
            Schema keys = table.schema().select("id");
            Object id = rows.getFirst().get(0);
            deletes.addDeletes(
                    random.nextBoolean()
                            ? writer.positionDeletes(file, 0)
                            : writer.equalityDeletes(
                                    keys, file.partition(), List.of(TableWriter.record(keys.asStruct(), id))));
            liveRows.remove(id);
        }
    }

    /** ORC's encoding cannot tell the last second before 1970 from the first second after. */
    private String storable(String value) {
        return format == FileFormat.ORC && value != null
                ? value.replace("1969-12-31 23:59:59", "1969-12-31 23:59:58")
                : value;
    }

    private Record row(Map<RandomColumn, List<String>> pools) {
        int id = ++nextId;
        List<Object> values = new ArrayList<>(List.of(id));
        StringJoiner text = new StringJoiner(", ", "(", ")").add(String.valueOf(id));
        pools.forEach((column, pool) -> {
            String value = storable(pick(random, pool));
            values.add(value == null ? null : column.generic(value));
            text.add(value == null ? "NULL" : column.stored(value));
        });
        String number = pick(random, pools.get(RandomColumn.I));
        String word = pick(random, pools.get(RandomColumn.S));
        boolean absent = random.nextInt(4) == 0;
        values.add(
                absent
                        ? null
                        : TableWriter.record(
                                table.schema().findType("st").asStructType(),
                                number == null ? null : Integer.valueOf(number),
                                word));
        text.add(absent ? "NULL" : "{'i': " + number + ", 's': " + (word == null ? null : "'" + word + "'") + "}");
        liveRows.put(id, text.toString());
        return TableWriter.record(table.schema().asStruct(), values.toArray());
    }
}
