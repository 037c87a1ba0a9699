package org.apache.nifi.processors.iceberg.plan.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.change.SplitReader;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.testing.Batches;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotPlannerTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "day", Types.DateType.get()));

    @TempDir
    Path folder;

    private Table create(PartitionSpec spec, Map<String, String> properties) {
        return new Warehouse(folder).create("t", SCHEMA, spec, properties);
    }

    private static ScanPlan plan(Table table, long splitBytes) {
        return SnapshotPlanner.plan(
                PinnedTable.current(table), Expressions.alwaysTrue(), splitBytes, TestResources.of(1));
    }

    @Test
    void metricsMeanWhatIcebergsMean() {
        Table table = create(PartitionSpec.builderFor(SCHEMA).month("day").build(), Map.of());
        TableWriter writer = new TableWriter(table);
        IntStream.rangeClosed(1, 12)
                .forEach(month -> writer.append(writer.row((long) month, LocalDate.of(2026, month, 5))));
        PinnedTable pinned = PinnedTable.current(table);

        try (ScanPlan byMonth = SnapshotPlanner.plan(
                        pinned, Expressions.equal("day", "2026-03-05"), Steps.SPLIT_BYTES, TestResources.of(1));
                ScanPlan byId = SnapshotPlanner.plan(
                        pinned,
                        Expressions.not(Expressions.greaterThan("id", 2)),
                        Steps.SPLIT_BYTES,
                        TestResources.of(1))) {
            assertThat(byMonth.metrics()).isEqualTo(new ScanMetrics(1, 0, 11, 1, OptionalLong.of(1)));
            assertThat(byId.metrics()).isEqualTo(new ScanMetrics(2, 10, 0, 1, OptionalLong.of(2)));
        }
    }

    @Test
    void aTableWithoutSnapshotHasNoSplit() {
        try (ScanPlan plan = plan(create(PartitionSpec.unpartitioned(), Map.of()), 1)) {
            assertThat(plan.metrics()).isEqualTo(new ScanMetrics(0, 0, 0, 0, OptionalLong.of(0)));
            assertThat(plan.splits().next()).isNull();
        }
    }

    @Test
    void cutsAtRowGroupsAndPacksTheRest() {
        Table table = create(PartitionSpec.unpartitioned(), Map.of());
        ListedFiles.append(
                table,
                List.of(
                        ListedFiles.file(table, "groups")
                                .withSplitOffsets(List.of(4L, 200L, 400L, 900L))
                                .build(),
                        ListedFiles.file(table, "small").withFileSizeInBytes(50).build(),
                        ListedFiles.file(table, "one-group")
                                .withSplitOffsets(List.of(4L))
                                .build()));

        try (ScanPlan plan = plan(table, 450)) {
            assertThat(Batches.drain(plan.splits()))
                    .map(split -> split.slices().stream()
                            .map(slice -> slice.start() + "+" + slice.bytes())
                            .toList())
                    .containsExactly(
                            List.of("0+400"), List.of("400+500"), List.of("900+100", "0+50"), List.of("0+1000"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "PARQUET, 1.0, true",
        "PARQUET, 0.5, true",
        "PARQUET, 2.0, true",
        "PARQUET, 1.0, false",
        "AVRO, 0.7, false",
        "ORC, 1.0, false"
    })
    void cutFilesGiveEachRowOnceWhateverTheirRecordedSize(FileFormat format, double sizeFactor, boolean offsets) {
        Schema schema = new Schema(
                Types.NestedField.required(1, "id", Types.LongType.get()),
                Types.NestedField.required(2, "noise", Types.BinaryType.get()));
        Table table = new Warehouse(folder)
                .create(
                        "t",
                        schema,
                        PartitionSpec.unpartitioned(),
                        Map.of("write.parquet.row-group-size-bytes", "200000"));
        TableWriter writer = new TableWriter(table, format);
        Random random = new Random(1);
        DataFile real = writer.write(LongStream.range(0, 3000)
                        .mapToObj(id -> {
                            byte[] noise = new byte[1000];
                            random.nextBytes(noise);
                            return writer.row(id, ByteBuffer.wrap(noise));
                        })
                        .toList())
                .getFirst();
        long size = (long) (real.fileSizeInBytes() * sizeFactor);
        List<Long> recorded = offsets
                ? real.splitOffsets().stream().filter(offset -> offset < size).toList()
                : null;
        ListedFiles.append(
                table,
                List.of(DataFiles.builder(table.spec())
                        .copy(real)
                        .withFileSizeInBytes(size)
                        .withSplitOffsets(recorded)
                        .build()));
        ReadSpec spec = Steps.spec(Steps.whole(table), RowKind.INSERTED);
        SplitResolver resolver = new SplitResolver(MemoryBudget.shared());

        List<Split> splits = Steps.splits(table, spec, Expressions.alwaysTrue(), 500_000).stream()
                .map(split -> Steps.stored(table, spec, split, resolver))
                .toList();

        assertThat(splits).hasSizeGreaterThan(1);
        try (Resources resources = TestResources.of(1);
                SliceReader slices = new SliceReader(
                        PinnedTable.current(table), table.io(), new ReadOptions(true, resources, new ReadCounters()))) {
            SplitReader reader =
                    new SplitReader(table, spec, schema.select("id").asStruct(), null, slices, TestResources.of(1));
            assertThat(Batches.rows(Source.<Split>of(splits).flatMap(reader::open)))
                    .isEqualTo(LongStream.range(0, 3000).mapToObj(Batches::row).toList());
        }
    }

    @Test
    void manyFilesAreStreamedWithTheirDeletesAndResolvedFromFewReads() {
        Table table = create(PartitionSpec.unpartitioned(), Map.of("format-version", "3"));
        int files = 21_000;
        RowDelta delta = table.newRowDelta();
        for (int number = 0; number < files; number++) {
            DataFile file = ListedFiles.file(table, "f" + number).build();
            delta.addRows(file)
                    .addDeletes(FileMetadata.deleteFileBuilder(table.spec())
                            .ofPositionDeletes()
                            .withPath("/data/vectors.puffin")
                            .withFileSizeInBytes(1 << 20)
                            .withRecordCount(3)
                            .withReferencedDataFile(file.location())
                            .withContentOffset(number)
                            .withContentSizeInBytes(1)
                            .build());
        }
        delta.commit();
        ReadSpec spec = Steps.spec(Steps.whole(table), RowKind.INSERTED);

        try (ScanPlan plan = plan(table, Steps.SPLIT_BYTES)) {
            List<Split> splits = Batches.drain(plan.splits());
            assertThat(plan.metrics()).isEqualTo(new ScanMetrics(files, 0, 0, 83, OptionalLong.of(files * 7L)));

            List<String> opened = new CopyOnWriteArrayList<>();
            Table watched = ListedFiles.watched(table, opened);
            SplitResolver resolver = new SplitResolver(MemoryBudget.shared());
            List<FileSlice> resolved = splits.stream()
                    .flatMap(split -> Steps.stored(watched, spec, split, resolver).slices().stream())
                    .toList();
            assertThat(ListedFiles.locations(resolved)).doesNotHaveDuplicates().hasSize(files);
            assertThat(resolved)
                    .allMatch(slice -> slice.deletes().size() == 1
                            && slice.deletes()
                                    .getFirst()
                                    .referencedDataFile()
                                    .equals(slice.file().location()));
            assertThat(opened).hasSizeLessThan(splits.size() / 4);
        }
    }

    @Test
    void aFileThatIsListedTwiceCountsTwice() {
        Table table = create(PartitionSpec.unpartitioned(), Map.of());
        List<DataFile> file = List.of(ListedFiles.file(table, "twice").build());
        ListedFiles.append(table, file);
        ListedFiles.append(table, file);

        assertThat(Steps.splits(
                        table, Steps.spec(Steps.whole(table), RowKind.INSERTED), Expressions.alwaysTrue(), 1000))
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"true, missing", "true, cut", "true, garbage", "false, missing", "false, cut", "false, garbage"})
    void aDamagedManifestOrListIsNamed(boolean list, String damage) throws IOException {
        Table table = create(PartitionSpec.unpartitioned(), Map.of());
        ListedFiles.append(table, List.of(ListedFiles.file(table, "f").build()));
        String location = list
                ? table.currentSnapshot().manifestListLocation()
                : table.currentSnapshot().allManifests(table.io()).getFirst().path();
        Path path = Path.of(URI.create(location));
        byte[] bytes = Files.readAllBytes(path);
        switch (damage) {
            case "missing" -> Files.delete(path);
            case "cut" -> Files.write(path, Arrays.copyOf(bytes, bytes.length - 30));
            default -> Files.write(path, new byte[bytes.length]);
        }

        assertThatThrownBy(() -> plan(table, 1))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(location);
    }

    @Test
    void planningEndsWhenCancelled() {
        Table table = create(PartitionSpec.unpartitioned(), Map.of());
        IntStream.range(0, 5)
                .forEach(number -> ListedFiles.append(
                        table, List.of(ListedFiles.file(table, "f" + number).build())));

        assertThatThrownBy(() -> SnapshotPlanner.plan(
                        PinnedTable.current(table), Expressions.alwaysTrue(), 1, TestResources.of(1, () -> {
                            throw new CancellationException();
                        })))
                .isInstanceOf(CancellationException.class);
    }

    @Test
    void filesCarryOnlyTheStatisticsThatAreAskedFor() {
        Table table = create(PartitionSpec.unpartitioned(), Map.of());
        TableWriter writer = new TableWriter(table);
        writer.append(writer.row(1L, LocalDate.EPOCH));

        assertThat(Batches.drain(SnapshotPlanner.files(
                        PinnedTable.current(table), Expressions.alwaysTrue(), Set.of(2), TestResources.of(1))))
                .singleElement()
                .satisfies(slice -> assertThat(slice.file().lowerBounds()).containsOnlyKeys(2));
    }
}
