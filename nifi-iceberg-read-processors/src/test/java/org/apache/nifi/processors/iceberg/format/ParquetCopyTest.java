package org.apache.nifi.processors.iceberg.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.format.parquet.ParquetRowWriter;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Corpus;
import org.apache.nifi.processors.iceberg.testing.CorpusCase;
import org.apache.nifi.processors.iceberg.testing.ReadBack;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetCopyTest {
    @AutoClose
    private static final Resources RESOURCES = TestResources.of(2);

    private static final int ROWS = 1000;
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "a name", Types.StringType.get()),
            Types.NestedField.optional(3, "amount", Types.DecimalType.of(7, 2)),
            Types.NestedField.optional(4, "tags", Types.ListType.ofOptional(5, Types.LongType.get())));

    @TempDir
    Path folder;

    private Table table;
    private DataFile file;

    private void createTable(Map<String, String> properties) {
        table = new Warehouse(folder).create("t", SCHEMA, PartitionSpec.unpartitioned(), properties);
        TableWriter writer = new TableWriter(table);
        List<Record> records =
                rows().stream().map(row -> writer.row(row.toArray())).toList();
        file = writer.append(records).getFirst();
    }

    private static List<List<Object>> rows() {
        return IntStream.range(0, ROWS)
                .mapToObj(id -> Batches.row(
                        id, id % 7 == 0 ? null : "n" + id % 5, BigDecimal.valueOf(id, 2), Batches.row((long) id, null)))
                .toList();
    }

    @Test
    void copiedRowGroupsMixWithBatchesAndSlicesShareThemOut() throws IOException {
        createTable(Map.of("write.parquet.row-group-size-bytes", "4096"));
        Types.StructType type = table.schema().asStruct();
        ParquetRowWriter writer = writer(type);
        long half = file.fileSizeInBytes() / 3;
        List<Rows> first = writer.rowGroups(new FileSlice(file, 0, half, List.of()), table.io())
                .orElseThrow();
        List<Rows> rest = writer.rowGroups(
                        new FileSlice(file, half, file.fileSizeInBytes() - half, List.of()), table.io())
                .orElseThrow();
        assertThat(List.of(first, rest)).noneMatch(List::isEmpty);
        List<Object> extra = Batches.row(-1, "between", null, List.of());
        List<Rows> mixed = new ArrayList<>(first);
        mixed.add(Batches.of(type, List.of(extra)));
        mixed.addAll(rest);

        List<List<Object>> expected = new ArrayList<>(rows());
        expected.add(first.stream().mapToInt(Rows::size).sum(), extra);
        assertThat(written(writer, type, mixed)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"v1,zstd", "v1,snappy", "v1,gzip", "v1,uncompressed", "v2,zstd"})
    void columnsMayBeLeftOutMovedRenamedAndMadeOptionalOrMorePrecise(String pages, String codec) throws Exception {
        createTable(Map.of("write.parquet.page-version", pages, "write.parquet.compression-codec", codec));
        Types.StructType type = Types.StructType.of(
                Types.NestedField.optional(3, "id", Types.DecimalType.of(9, 2)),
                Types.NestedField.optional(1, "amount", Types.IntegerType.get()));
        ParquetRowWriter writer = writer(type);
        assertThat(written(
                        writer,
                        type,
                        writer.rowGroups(FileSlice.whole(file, List.of()), table.io())
                                .orElseThrow()))
                .isEqualTo(rows().stream()
                        .map(row -> List.of(row.get(2), row.get(0)))
                        .toList());
        assertThat(OtherReadersTest.duckDb("SELECT sum(id), sum(amount) FROM '" + folder.resolve("out.parquet") + "'"))
                .containsExactly(List.of("4995.00", "499500"));
    }

    @Test
    void whateverNeedsDecodingIsDeclined() {
        createTable(Map.of());
        FileSlice whole = FileSlice.whole(file, List.of());
        assertThat(List.of(
                        Types.NestedField.required(1, "promoted", Types.LongType.get()),
                        Types.NestedField.required(2, "now required", Types.StringType.get()),
                        Types.NestedField.required(1, "another meaning", Types.DateType.get()),
                        Types.NestedField.optional(3, "wider", Types.DecimalType.of(12, 2)),
                        Types.NestedField.optional(9, "id", Types.IntegerType.get()),
                        Types.NestedField.optional(4, "tags", Types.ListType.ofRequired(5, Types.LongType.get())),
                        MetadataColumns.ROW_POSITION))
                .allSatisfy(
                        field -> assertThat(writer(Types.StructType.of(field)).rowGroups(whole, table.io()))
                                .isEmpty());

        Types.StructType type = table.schema().asStruct();
        FileSlice withDeletes = FileSlice.whole(file, List.of(new TableWriter(table).positionDeletes(file, 1)));
        assertThat(writer(type).rowGroups(withDeletes, table.io())).isEmpty();
        assertThat(Formats.parquet(type, RESOURCES).rowGroups(whole, table.io()))
                .as("too small")
                .isEmpty();
    }

    @Test
    void aDamagedPageFailsWithItsFilesName() throws IOException {
        createTable(Map.of());
        Path stored = Path.of(URI.create(file.location()));
        byte[] bytes = Files.readAllBytes(stored);
        bytes[200] ^= 1;
        Files.write(stored, bytes);
        Types.StructType type = table.schema().asStruct();
        ParquetRowWriter writer = writer(type);
        List<Rows> groups =
                writer.rowGroups(FileSlice.whole(file, List.of()), table.io()).orElseThrow();

        assertThatThrownBy(() -> written(writer, type, groups))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContainingAll(file.location(), "damaged");
        Files.write(stored, Arrays.copyOf(bytes, bytes.length / 2));
        assertThat(writer.rowGroups(FileSlice.whole(file, List.of()), table.io()))
                .isEmpty();
    }

    @Test
    void corpusFilesThatAreCopiedGiveTheExpectedRows() throws IOException {
        Set<String> whollyCopied = new HashSet<>();
        for (CorpusCase corpus : Corpus.cases()) {
            Table source = corpus.table();
            Types.StructType type = source.schema().asStruct();
            if (source.currentSnapshot() == null || type.toString().contains("variant")) {
                continue;
            }
            ParquetRowWriter writer = writer(type);
            List<Rows> groups = new ArrayList<>();
            try (CloseableIterable<FileScanTask> tasks = source.newScan().planFiles()) {
                tasks.forEach(task -> writer.rowGroups(FileSlice.whole(task.file(), task.deletes()), source.io())
                        .ifPresent(groups::addAll));
            }
            List<List<Object>> expected = corpus.expected("expected.jsonl", type);
            List<List<Object>> copied = written(writer, type, groups);
            assertThat(copied).as(corpus.toString()).isSubsetOf(expected);
            if (copied.size() == expected.size()) {
                // Batches must fit the layout that the copies chose.
                assertThat(written(writer, type, List.of(Batches.of(type, expected))))
                        .containsExactlyInAnyOrderElementsOf(copied);
                whollyCopied.add(corpus.toString());
            }
        }
        assertThat(whollyCopied)
                .contains("pyiceberg-primitives", "public-bigquery", "pyiceberg-column-names", "spark-copy-on-write");
    }

    private static ParquetRowWriter writer(Types.StructType type) {
        return new ParquetRowWriter(type, RESOURCES, 1);
    }

    private List<List<Object>> written(ParquetRowWriter writer, Types.StructType type, List<Rows> rows)
            throws IOException {
        Path output = folder.resolve("out.parquet");
        try (OutputStream out = Files.newOutputStream(output)) {
            writer.writeRows(Source.of(rows), out);
        }
        return ReadBack.parquet(type, output);
    }
}
