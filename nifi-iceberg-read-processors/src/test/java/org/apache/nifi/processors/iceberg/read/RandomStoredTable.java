package org.apache.nifi.processors.iceberg.read;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.RandomData;

/** A table with a random history, and a model of the rows that it must then have. */
final class RandomStoredTable {
    final RandomData data;
    final Table table;
    private final Random random;
    private final int version;
    private final List<Row> rows = new ArrayList<>();
    private final Map<String, DeleteFile> vectors = new HashMap<>();
    private final Map<String, SortedSet<Long>> deletedPositions = new HashMap<>();
    private long nextId;
    private int nextName;

    private record Row(DataFile file, long position, Types.StructType type, List<Object> values) {}

    RandomStoredTable(Warehouse warehouse, long seed) {
        version = 2 + (int) (seed % 2);
        data = new RandomData(seed, version);
        random = data.random();
        table = warehouse.create(
                "t" + seed,
                data.schema(random.nextInt(1, 7), 3),
                PartitionSpec.unpartitioned(),
                Map.of(
                        TableProperties.FORMAT_VERSION, "" + version,
                        TableProperties.DEFAULT_WRITE_METRICS_MODE, "none",
                        TableProperties.PARQUET_COMPRESSION,
                                data.oneOf(List.of("zstd", "snappy", "gzip", "lz4_raw", "uncompressed")),
                        TableProperties.AVRO_COMPRESSION, data.oneOf(List.of("zstd", "snappy", "gzip", "uncompressed")),
                        TableProperties.ORC_COMPRESSION, data.oneOf(List.of("zstd", "snappy", "zlib", "none")),
                        TableProperties.PARQUET_PAGE_VERSION, data.oneOf(List.of("v1", "v2")),
                        TableProperties.PARQUET_PAGE_SIZE_BYTES, data.oneOf(List.of("300", "100000")),
                        TableProperties.PARQUET_DICT_SIZE_BYTES, data.oneOf(List.of("100", "100000")),
                        TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, data.oneOf(List.of("8000", "10000000")),
                        TableProperties.ORC_STRIPE_SIZE_BYTES, "10000"));
        append();
        for (int step = 0; step < 6; step++) {
            switch (random.nextInt(6)) {
                case 0, 1 -> append();
                case 2 -> deleteByPosition();
                case 3 -> deleteByKey();
                default -> evolve();
            }
        }
    }

    /** The live rows in file order, in any projection of the current schema. */
    List<List<Object>> expected(Types.StructType type) {
        return rows.stream().map(row -> project(row.type(), row.values(), type)).toList();
    }

    private static List<Object> project(Types.StructType written, List<?> values, Types.StructType wanted) {
        return Batches.row(wanted.fields().stream()
                .map(field -> {
                    Types.NestedField found = written.field(field.fieldId());
                    return found == null
                            ? field.initialDefault()
                            : convert(found.type(), values.get(written.fields().indexOf(found)), field.type());
                })
                .toArray());
    }

    private static Object convert(Type written, Object value, Type wanted) {
        if (value == null) {
            return null;
        }
        return switch (wanted) {
            case Types.StructType struct -> project(written.asStructType(), (List<?>) value, struct);
            case Types.ListType list ->
                ((List<?>) value)
                        .stream()
                                .map(element ->
                                        convert(written.asListType().elementType(), element, list.elementType()))
                                .toList();
            case Types.MapType map -> {
                Map<Object, Object> entries = new HashMap<>();
                ((Map<?, ?>) value)
                        .forEach((key, entry) ->
                                entries.put(key, convert(written.asMapType().valueType(), entry, map.valueType())));
                yield entries;
            }
            case Types.LongType whole -> Long.valueOf(((Number) value).longValue());
            case Types.DoubleType floating -> Double.valueOf(((Number) value).doubleValue());
            default -> value;
        };
    }

    private TableWriter writer() {
        FileFormat format = data.oneOf(
                List.of(FileFormat.PARQUET, FileFormat.PARQUET, FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO));
        boolean writable = format != FileFormat.ORC || TypeUtil.find(table.schema(), Type::isVariantType) == null;
        return new TableWriter(table, writable ? format : FileFormat.AVRO);
    }

    private void append() {
        Types.StructType type = table.schema().asStruct();
        List<List<Object>> values = Stream.generate(() -> data.row(type))
                .limit(data.oneOf(List.of(1, 30, 200, 200, 700, 700, 4500)))
                .toList();
        values.forEach(row -> row.set(0, nextId++));
        DataFile file = writer().append(values.stream()
                        .map(row -> RandomData.toRecord(type, row))
                        .toList())
                .getFirst();
        for (int position = 0; position < values.size(); position++) {
            rows.add(new Row(file, position, type, values.get(position)));
        }
    }

    private void deleteByPosition() {
        if (rows.isEmpty()) {
            return;
        }
        Row first = data.oneOf(rows);
        String location = first.file().location();
        int percent = data.oneOf(List.of(5, 50, 100));
        SortedSet<Long> positions = deletedPositions.computeIfAbsent(location, unused -> new TreeSet<>());
        rows.stream()
                .filter(row -> row == first
                        || (row.file() == first.file()
                                && row.position() > first.position()
                                && random.nextInt(100) < percent))
                .forEach(row -> positions.add(row.position()));
        rows.removeIf(row -> row.file() == first.file() && positions.contains(row.position()));
        DeleteFile deletes = writer().positionDeletes(
                        first.file(),
                        positions.stream().mapToLong(Long::longValue).toArray());
        RowDelta delta = table.newRowDelta()
                .validateFromSnapshot(table.currentSnapshot().snapshotId())
                .addDeletes(deletes);
        DeleteFile replaced = vectors.put(location, deletes);
        (version >= 3 && replaced != null ? delta.removeDeletes(replaced) : delta).commit();
    }

    private void deleteByKey() {
        if (rows.isEmpty()) {
            return;
        }
        List<String> names =
                new ArrayList<>(keyNames("", table.schema().asStruct()).toList());
        Collections.shuffle(names, random);
        Schema keys = table.schema().select(names.subList(0, Math.min(names.size(), random.nextInt(1, 4))));
        Function<Row, List<Object>> keyOf = row -> project(row.type(), row.values(), keys.asStruct());
        List<List<Object>> deleted = Stream.generate(() -> keyOf.apply(data.oneOf(rows)))
                .limit(random.nextInt(1, 6))
                .toList();
        Set<List<Object>> leaves =
                deleted.stream().map(key -> leaves(keys.asStruct(), key)).collect(Collectors.toSet());
        rows.removeIf(row -> leaves.contains(leaves(keys.asStruct(), keyOf.apply(row))));
        List<Record> records = deleted.stream()
                .map(key -> RandomData.toRecord(keys.asStruct(), key))
                .toList();
        table.newRowDelta()
                .addDeletes(writer().equalityDeletes(keys, null, records))
                .commit();
    }

    private static Stream<String> keyNames(String prefix, Types.StructType struct) {
        return struct.fields().stream()
                .flatMap(field -> field.type().isStructType()
                        ? keyNames(prefix + field.name() + ".", field.type().asStructType())
                        : Stream.of(prefix + field.name())
                                .filter(name -> field.type().isPrimitiveType()));
    }

    private static List<Object> leaves(Types.StructType struct, List<?> values) {
        List<Object> leaves = new ArrayList<>();
        for (int position = 0; position < struct.fields().size(); position++) {
            Object value = values == null ? null : values.get(position);
            Type type = struct.fields().get(position).type();
            leaves.addAll(
                    type.isStructType()
                            ? leaves(type.asStructType(), (List<?>) value)
                            : Collections.singletonList(value));
        }
        return leaves;
    }

    private void evolve() {
        Schema schema = table.schema();
        Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
        Types.NestedField field = data.oneOf(TypeUtil.indexById(schema.asStruct()).values().stream()
                .filter(candidate ->
                        candidate.fieldId() != 1 && !candidate.name().matches("key|value|element"))
                .sorted(Comparator.comparingInt(Types.NestedField::fieldId))
                .toList());
        String name = schema.findColumnName(field.fieldId());
        Integer parentId = parents.get(field.fieldId());
        String parent = parentId == null ? null : schema.findColumnName(parentId);
        UpdateSchema update = table.updateSchema();
        Type wider =
                switch (field.type()) {
                    case Types.IntegerType integer -> Types.LongType.get();
                    case Types.FloatType floating -> Types.DoubleType.get();
                    case Types.DecimalType decimal -> Types.DecimalType.of(38, decimal.scale());
                    default -> null;
                };
        if (wider != null && random.nextInt(4) > 0) {
            update.updateColumn(name, wider.asPrimitiveType());
        } else if (random.nextBoolean()) {
            update.deleteColumn(name);
        } else {
            update.renameColumn(name, "renamed" + nextName++);
        }
        if (version >= 3 && random.nextBoolean()) {
            update.addColumn(parent, "added" + nextName++, Types.StringType.get(), null, Literal.of("default"));
        } else {
            update.addColumn(parent, "added" + nextName++, data.type(1));
        }
        update.commit();
    }
}
