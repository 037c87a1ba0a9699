package org.apache.nifi.processors.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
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
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.testing.ForeignFiles;
import org.apache.nifi.processors.iceberg.testing.Reads;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files that need several times the budget if they are read in the plain way. */
class SmallBudgetTest {
    private static final long BUDGET = 16 << 20;
    private static final int LARGE_VALUES = 24;

    @TempDir
    private Path folder;

    private final LongAdder spilled = new LongAdder();
    private final MemoryBudget budget = new MemoryBudget(BUDGET);

    private Reads reads(Table table, boolean vectorised) {
        Monitor monitor = (event, amount, description) -> spilled.add(event == Monitor.Event.SPILL ? amount : 0);
        return new Reads(
                table,
                table.io(),
                vectorised,
                Resources.open(2, budget, SpillFolder.shared(), Cancellation.NEVER, monitor));
    }

    private static String large(int number) {
        return ("value " + number + " ").repeat(120_000);
    }

    @ParameterizedTest
    @CsvSource({
        "ZSTD, PARQUET_1_0, false",
        "SNAPPY, PARQUET_1_0, false",
        "GZIP, PARQUET_1_0, false",
        "LZ4_RAW, PARQUET_1_0, false",
        "UNCOMPRESSED, PARQUET_1_0, false",
        "ZSTD, PARQUET_1_0, true",
        "SNAPPY, PARQUET_2_0, true"
    })
    void aPageOrADictionaryLargerThanTheBudgetIsCut(
            CompressionCodecName codec, ParquetProperties.WriterVersion version, boolean dictionary)
            throws IOException {
        ForeignFiles files = new ForeignFiles(folder);
        Table table = files.table(Types.StringType.get(), Types.ListType.ofRequired(7, Types.StringType.get()));
        int rows = 3 * LARGE_VALUES;
        List<FileSlice> slices = ForeignFiles.slices(
                files.parquet(
                        "optional binary c1 (STRING); repeated binary c2 (STRING);",
                        rows,
                        writer -> writer.withCompressionCodec(codec)
                                .withWriterVersion(version)
                                .withDictionaryEncoding(dictionary)
                                .withDictionaryPageSize(1 << 30)
                                .withRowGroupSize(1L << 30),
                        (group, row) -> {
                            if (row % 3 > 0) {
                                group.append("c1", large(row / 3));
                            } else if (row % 2 == 0) {
                                group.append("c2", large(row / 6))
                                        .append("c2", "")
                                        .append("c2", large(row / 6));
                            }
                        }),
                rows);

        for (boolean vectorised : new boolean[] {true, false}) {
            AtomicInteger seen = new AtomicInteger();
            try (Reads reads = reads(table, vectorised)) {
                Sources.forEach(
                        reads.reader.open(slices.getFirst(), table.schema().asStruct(), null), batch -> {
                            for (int index = 0; index < batch.size(); index++) {
                                int row = seen.getAndIncrement();
                                assertThat(Objects.equals(
                                                batch.column(0).get(index), row % 3 > 0 ? large(row / 3) : null))
                                        .as("c1 of row %d", row)
                                        .isTrue();
                                assertThat(batch.column(1)
                                                .get(index)
                                                .equals(
                                                        row % 6 == 0
                                                                ? List.of(large(row / 6), "", large(row / 6))
                                                                : List.of()))
                                        .as("c2 of row %d", row)
                                        .isTrue();
                            }
                        });
                assertThat(budget.used()).isZero();
            }
            assertThat(seen).hasValue(rows);
        }
        assertThat(spilled.sum()).isGreaterThan(BUDGET);
    }

    @ParameterizedTest
    @EnumSource(names = {"PARQUET", "ORC"})
    void manyColumnsAreDecodedAFewAtATime(FileFormat format) {
        int columns = 1200;
        int rows = 2500;
        Schema schema = new Schema(IntStream.range(0, columns)
                .mapToObj(column -> Types.NestedField.optional(column + 1, "c" + column, Types.LongType.get()))
                .toList());
        Table table = new Warehouse(folder)
                .create("t", schema, PartitionSpec.unpartitioned(), Map.of(TableProperties.FORMAT_VERSION, "3"));
        TableWriter writer = new TableWriter(table, format);
        LongBinaryOperator value = (row, column) -> (row * columns + column) * 0x9E3779B97F4A7C15L;
        DataFile file = writer.append(() -> IntStream.range(0, rows)
                        .mapToObj(row -> writer.row(IntStream.range(0, columns)
                                .mapToObj(column -> value.applyAsLong(row, column))
                                .toArray()))
                        .iterator())
                .getFirst();
        table.newRowDelta().addDeletes(writer.positionDeletes(file, 0, 1, 2)).commit();

        AtomicInteger seen = new AtomicInteger(3);
        try (Reads reads = reads(table, true)) {
            Sources.forEach(
                    reads.reader.open(Reads.slices(table.newScan()).getFirst(), schema.asStruct(), null), batch -> {
                        int first = seen.getAndAdd(batch.size());
                        assertThat(IntStream.range(0, columns)
                                        .allMatch(column -> IntStream.range(0, batch.size())
                                                .allMatch(row -> batch.column(column)
                                                        .get(row)
                                                        .equals(value.applyAsLong(first + row, column)))))
                                .isTrue();
                    });
        }
        assertThat(seen).hasValue(rows);
        assertThat(spilled.sum()).isGreaterThan(BUDGET);
    }

    @Test
    void equalityDeletesLargerThanTheBudgetAreAppliedInPasses() {
        Table table = new Warehouse(folder).create("t", SqlTables.schema("k", "string"));
        TableWriter writer = new TableWriter(table);
        IntFunction<String> key = number -> "a key that is long enough to take some room, number " + number;
        for (int file = 0; file < 2; file++) {
            writer.append(IntStream.range(file * 1000, file * 1000 + 1000)
                    .mapToObj(id -> writer.row(id, key.apply(id * 499)))
                    .toList());
        }
        Schema keys = table.schema().select("k");
        for (int file = 0; file < 2; file++) {
            List<Record> deleted = IntStream.range(file * 250_000, file * 250_000 + 250_000)
                    .mapToObj(number -> TableWriter.record(keys.asStruct(), key.apply(2 * number)))
                    .toList();
            table.newRowDelta()
                    .addDeletes(writer.equalityDeletes(keys, null, deleted))
                    .commit();
        }

        try (Reads reads = reads(table, true)) {
            assertThat(reads.rows(
                            Reads.slices(table.newScan()),
                            table.schema().select("id").asStruct(),
                            null))
                    .isEqualTo(IntStream.range(0, 1000)
                            .mapToObj(half -> List.of(2 * half + 1))
                            .toList());
        }
    }
}
