package org.apache.nifi.processors.iceberg.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Puts files that Iceberg's writers would not make into tables. */
public final class ForeignFiles {
    private final Path folder;
    private final Warehouse warehouse;
    private int count;

    public ForeignFiles(Path folder) {
        this.folder = folder;
        this.warehouse = new Warehouse(folder);
    }

    /** A version 3 table with optional columns c1, c2…, and a name mapping. */
    public Table table(Type... types) {
        return table(new Schema(IntStream.range(0, types.length)
                .mapToObj(index -> Types.NestedField.optional(1000 + index, "c" + (index + 1), types[index]))
                .toList()));
    }

    public Table table(Schema schema) {
        return table(schema, PartitionSpec.unpartitioned());
    }

    public Table table(Schema schema, PartitionSpec spec) {
        Table table = warehouse.create("t" + count++, schema, spec, Map.of(TableProperties.FORMAT_VERSION, "3"));
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        return table;
    }

    public Path newPath(FileFormat format) {
        return folder.resolve(format.addExtension("file" + count++));
    }

    /** A Parquet file of the given fields, whose rows a function fills. */
    public Path parquet(
            String fields, int rows, UnaryOperator<ExampleParquetWriter.Builder> settings, ObjIntConsumer<Group> fill)
            throws IOException {
        MessageType type = MessageTypeParser.parseMessageType("message file { " + fields + " }");
        Path path = newPath(FileFormat.PARQUET);
        try (ParquetWriter<Group> writer = settings.apply(
                        ExampleParquetWriter.builder(new LocalOutputFile(path)).withType(type))
                .build()) {
            for (int row = 0; row < rows; row++) {
                Group group = new SimpleGroup(type);
                fill.accept(group, row);
                writer.write(group);
            }
        }
        return path;
    }

    public List<FileSlice> oneRow(String fields, Consumer<Group> fill) throws IOException {
        return slices(parquet(fields, 1, UnaryOperator.identity(), (group, row) -> fill.accept(group)), 1);
    }

    public static DataFiles.Builder describe(PartitionSpec spec, Path path, long rows) throws IOException {
        return DataFiles.builder(spec)
                .withPath(path.toString())
                .withFileSizeInBytes(Files.size(path))
                .withRecordCount(rows);
    }

    public static List<FileSlice> slices(Path path, long rows) throws IOException {
        return List.of(FileSlice.whole(
                describe(PartitionSpec.unpartitioned(), path, rows).build(), List.of()));
    }

    public static List<List<Object>> rows(Table table, List<FileSlice> slices) {
        return Reads.rows(table, slices, table.schema().asStruct(), null);
    }
}
