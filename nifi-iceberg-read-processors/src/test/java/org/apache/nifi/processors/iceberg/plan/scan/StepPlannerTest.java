package org.apache.nifi.processors.iceberg.plan.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepPlannerTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "kind", Types.StringType.get()));

    @TempDir
    Path folder;

    private Table table;
    private TableWriter writer;
    private final Set<String> opened = ConcurrentHashMap.newKeySet();

    @BeforeEach
    void createTable() {
        table = new Warehouse(folder)
                .create(
                        "t",
                        SCHEMA,
                        PartitionSpec.builderFor(SCHEMA).identity("kind").build(),
                        Map.of());
        writer = new TableWriter(table);
    }

    private DataFile append(long id, String kind) {
        return writer.append(writer.row(id, kind)).getFirst();
    }

    private DataFile write(long id, String kind) {
        return writer.write(List.of(writer.row(id, kind))).getFirst();
    }

    private DeleteFile deleteId(long id, StructLike partition) {
        Schema keys = table.schema().select("id");
        return writer.equalityDeletes(keys, partition, List.of(TableWriter.record(keys.asStruct(), id)));
    }

    private List<Split> planLatest(RowKind kind) {
        opened.clear();
        return Steps.splits(
                ListedFiles.watched(table, opened),
                Steps.spec(Steps.latest(table), kind),
                Expressions.alwaysTrue(),
                1000);
    }

    private static List<List<String>> files(List<Split> splits) {
        return splits.stream()
                .map(split -> ListedFiles.locations(split.slices()))
                .toList();
    }

    @Test
    void anAppendReadsOnlyItsOwnManifest() {
        DataFile first = append(1, "a");
        table.newRowDelta().addDeletes(deleteId(1, first.partition())).commit();
        DataFile added = append(1, "a");

        assertThat(files(planLatest(RowKind.CHANGES))).containsExactly(List.of(added.location()));
        assertThat(opened).hasSize(1);
    }

    @Test
    void compactionReadsNoManifest() {
        DataFile old = append(1, "a");
        table.newRewrite().deleteFile(old).addFile(write(1, "a")).commit();

        assertThat(planLatest(RowKind.CHANGES)).isEmpty();
        assertThat(opened).isEmpty();
    }

    @Test
    void anEqualityDeleteReachesOnlyOlderFilesOfItsPartitionAndRange() {
        DataFile hit = append(1, "a");
        append(2, "a");
        append(1, "b");
        String otherPartition =
                table.currentSnapshot().dataManifests(table.io()).getFirst().path();
        table.newRowDelta().addDeletes(deleteId(1, hit.partition())).commit();

        assertThat(files(planLatest(RowKind.CHANGES))).containsExactly(List.of(hit.location()));
        assertThat(opened).hasSize(3).doesNotContain(otherPartition);
        assertThat(planLatest(RowKind.INSERTED)).isEmpty();
        assertThat(opened).isEmpty();
    }

    @Test
    void boundsExcludeFilesAlsoWhenThereAreMany() {
        DataFile hit = write(1, "a");
        DataFile missed = write(2, "a");
        Stream<DataFile> others = IntStream.range(0, 1500)
                .mapToObj(number -> DataFiles.builder(table.spec())
                        .copy(missed)
                        .withPath("/" + number + ".parquet")
                        .build());
        ListedFiles.append(table, Stream.concat(Stream.of(hit), others).toList());
        table.newRowDelta().addDeletes(deleteId(1, hit.partition())).commit();

        assertThat(files(planLatest(RowKind.CHANGES))).containsExactly(List.of(hit.location()));
        assertThat(ListedFiles.planned(PinnedTable.current(table), Expressions.alwaysTrue()))
                .filteredOn(slice -> !slice.deletes().isEmpty())
                .hasSize(1);
    }

    @Test
    void onlyFilesThatCanCancelStayTogether() {
        DataFile rewritten = append(1, "a");
        DataFile dropped = append(2, "b");
        DataFile replacement = write(1, "a");
        DataFile added = write(2, "c");
        table.newOverwrite()
                .deleteFile(rewritten)
                .deleteFile(dropped)
                .addFile(replacement)
                .addFile(added)
                .commit();
        List<String> together = List.of(rewritten.location(), replacement.location());

        assertThat(files(planLatest(RowKind.CHANGES)))
                .containsExactly(together, List.of(dropped.location()), together, List.of(added.location()));
        assertThat(files(planLatest(RowKind.INSERTED))).containsExactly(together, List.of(added.location()));
        // A key can move to another partition.
        assertThat(files(Steps.splits(
                        table,
                        Steps.spec(Steps.latest(table), RowKind.CHANGES, UpdateStyle.UPDATE, "id"),
                        Expressions.alwaysTrue(),
                        1000)))
                .hasSize(2)
                .allSatisfy(split -> assertThat(split).hasSize(4));
    }

    private void assertGap(Table read, Step step, String reason) {
        assertThatThrownBy(() -> Steps.splits(read, Steps.spec(step, RowKind.CHANGES)))
                .hasMessageContaining(reason)
                .matches(StepPlanner::isHistoryGap);
    }

    @Test
    void aCommitWhoseRemovedFileExpiredWithItsParentIsAGap() {
        DataFile removed = append(1, "a");
        table.newOverwrite().deleteFile(removed).addFile(write(2, "b")).commit();
        table.expireSnapshots()
                .expireSnapshotId(table.currentSnapshot().parentId())
                .commit();

        assertGap(table, Steps.latest(table), removed.location());
        // No row of another partition can cancel the new one.
        assertThat(planLatest(RowKind.INSERTED)).hasSize(1);
        assertGap(table, new Step(12L, table.currentSnapshot().snapshotId(), 0), "no snapshot 12");
        assertGap(table, new Step(null, 13L, 0), "no snapshot 13");
    }

    @ParameterizedTest
    @CsvSource({"deleted-data-files, 2, gives deleted-data-files as 2", "total-data-files, unknown, has no counts"})
    void withoutItsParentACommitMustAgreeWithItsSummary(String count, String value, String reason) {
        table.newDelete().deleteFile(append(1, "a")).commit();
        table.expireSnapshots()
                .expireSnapshotId(table.currentSnapshot().parentId())
                .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
                .commit();
        String json = TableMetadataParser.toJson(
                ((HasTableOperations) table).operations().current());
        TableMetadata altered = TableMetadataParser.fromJson(
                "altered.json", json.replaceAll("\"" + count + "\":\"\\d+\"", "\"" + count + "\":\"" + value + "\""));

        assertThat(planLatest(RowKind.CHANGES)).hasSize(1);
        assertGap(
                new BaseTable(new StaticTableOperations(altered, table.io(), table.locationProvider()), "t"),
                Steps.latest(table),
                reason);
    }

    @Test
    void aParentThatExpiresAfterTheTableWasLoadedIsNotNeeded() {
        append(1, "a");
        String parentList = table.currentSnapshot().manifestListLocation();
        DataFile added = append(2, "a");
        table.io().deleteFile(parentList);

        assertThat(files(planLatest(RowKind.CHANGES))).containsExactly(List.of(added.location()));
    }

    @Test
    void aFileThatIsAddedAgainLeavesItsDeletesBehind() {
        DataFile file = append(1, "a");
        table.newRowDelta().addDeletes(deleteId(1, file.partition())).commit();
        table.newOverwrite().deleteFile(file).addFile(file).commit();

        assertThat(planLatest(RowKind.INSERTED))
                .singleElement()
                .satisfies(split -> assertThat(split.slices())
                        .map(slice -> slice.deletes().size())
                        .containsExactly(1, 0));
    }
}
