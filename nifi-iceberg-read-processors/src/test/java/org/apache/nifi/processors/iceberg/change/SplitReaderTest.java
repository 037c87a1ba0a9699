package org.apache.nifi.processors.iceberg.change;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.testing.Steps;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SplitReaderTest {
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "kind", Types.StringType.get()),
            Types.NestedField.optional(3, "amount", Types.IntegerType.get()));

    @TempDir
    Path folder;

    private Table table;
    private TableWriter writer;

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

    private void overwrite(List<DataFile> old, List<Record> rows) {
        OverwriteFiles overwrite = table.newOverwrite();
        old.forEach(overwrite::deleteFile);
        writer.write(rows).forEach(overwrite::addFile);
        overwrite.commit();
    }

    private List<List<Object>> changes(Step step) {
        return ChangeRows.typed(ChangeRows.read(table, Steps.spec(step, RowKind.CHANGES)));
    }

    private List<List<Object>> updates(UpdateStyle style, String key, RowFilter filter) {
        return ChangeRows.typed(ChangeRows.read(
                table,
                Steps.spec(Steps.latest(table), RowKind.CHANGES, style, key),
                table.schema().asStruct(),
                filter,
                ChangeRows.AMPLE_BYTES));
    }

    @Test
    void aKeyThatMovesToAnotherPartitionIsAnUpdate() {
        table.updateSchema().setIdentifierFields("id").commit();
        overwrite(
                writer.append(writer.row(1L, "a", 1), writer.row(2L, "a", 1), writer.row(3L, "a", 1)),
                List.of(writer.row(3L, "a", 1), writer.row(4L, "a", 1), writer.row(1L, "b", 2)));

        assertThat(updates(UpdateStyle.UPDATE, "", null))
                .containsExactly(row(2L, "a", 1, "DELETE"), row(4L, "a", 1, "INSERT"), row(1L, "b", 2, "UPDATE"));
        assertThat(updates(UpdateStyle.BEFORE_AND_AFTER, " ID, ", null))
                .containsExactly(
                        row(2L, "a", 1, "DELETE"),
                        row(4L, "a", 1, "INSERT"),
                        row(1L, "a", 1, "UPDATE_BEFORE"),
                        row(1L, "b", 2, "UPDATE_AFTER"));
    }

    @Test
    void aRepeatedKeyIsNotPaired() {
        overwrite(writer.append(writer.row(1L, "a", 1), writer.row(1L, "a", 2)), List.of(writer.row(1L, "a", 3)));

        assertThat(updates(UpdateStyle.UPDATE, "id", null))
                .containsExactly(row(1L, "a", 1, "DELETE"), row(1L, "a", 2, "DELETE"), row(1L, "a", 3, "INSERT"));
    }

    @Test
    void anUpdateThatCrossesTheFilterIsADeleteOrAnInsert() {
        overwrite(
                writer.append(writer.row(1L, "a", 1), writer.row(20L, "a", 2), writer.row(3L, "a", 3)),
                List.of(writer.row(10L, "a", 1), writer.row(2L, "a", 2), writer.row(4L, "a", 3)));

        assertThat(updates(UpdateStyle.UPDATE, "amount", ChangeRows.idBelow(table, 5)))
                .containsExactly(row(1L, "a", 1, "DELETE"), row(2L, "a", 2, "INSERT"), row(4L, "a", 3, "UPDATE"));
    }

    @Test
    void updatesNeedAKey() {
        writer.append(writer.row(1L, "a", 1));

        assertThatThrownBy(() -> updates(UpdateStyle.UPDATE, "", null)).hasMessageContaining("no identifier fields");
        assertThatThrownBy(() -> updates(UpdateStyle.UPDATE, "nothing", null)).hasMessageContaining("nothing");
        assertThatThrownBy(() -> updates(UpdateStyle.UPDATE, "_pos", null)).hasMessageContaining("_pos");
    }

    @Test
    void rowsAreComparedWholeWhateverTheColumns() {
        overwrite(
                writer.append(writer.row(1L, "a", 1), writer.row(2L, "a", 1)),
                List.of(writer.row(2L, "a", 5), writer.row(1L, "a", 1)));
        Types.StructType columns = Types.StructType.of(table.schema().findField("id"), MetadataColumns.ROW_POSITION);

        assertThat(ChangeRows.typed(ChangeRows.read(
                        table,
                        Steps.spec(Steps.latest(table), RowKind.CHANGES),
                        columns,
                        null,
                        ChangeRows.AMPLE_BYTES)))
                .containsExactly(row(2L, 1L, "DELETE"), row(2L, 0L, "INSERT"));
    }

    @Test
    void aChangeShowsInALaterSchemaThatHasDroppedItsColumn() {
        overwrite(
                writer.append(writer.row(1L, "a", 1), writer.row(2L, "a", 1)),
                List.of(writer.row(1L, "a", 1), writer.row(2L, "a", 5)));
        Step step = Steps.latest(table);
        table.updateSchema().deleteColumn("amount").commit();
        table.updateSchema().addColumn("amount", Types.StringType.get()).commit();

        assertThat(changes(new Step(
                        step.fromSnapshotId(),
                        step.toSnapshotId(),
                        table.schema().schemaId())))
                .containsExactly(row(2L, "a", null, "DELETE"), row(2L, "a", null, "INSERT"));
    }

    @Test
    void aChangeInsideNestedColumnsShowsInAnEarlierSchema() {
        Types.StructType point = Types.StructType.of(Types.NestedField.optional(10, "x", Types.IntegerType.get()));
        table.updateSchema()
                .deleteColumn("amount")
                .addColumn("list", Types.ListType.ofOptional(11, point))
                .addColumn("map", Types.MapType.ofRequired(12, 13, Types.StringType.get(), Types.IntegerType.get()))
                .commit();
        int earlier = table.schema().schemaId();
        List<DataFile> old = writer.append(
                writer.row(1L, "a", List.of(TableWriter.record(point, 1)), Map.of("k", 1)),
                writer.row(2L, "a", List.of(TableWriter.record(point, 1)), null));
        table.updateSchema().addColumn("list", "y", Types.IntegerType.get()).commit();
        Types.StructType wider = table.schema().findType("list.element").asStructType();
        overwrite(
                old,
                List.of(
                        writer.row(1L, "a", List.of(TableWriter.record(wider, 1)), Map.of("k", 1)),
                        writer.row(2L, "a", List.of(TableWriter.record(wider, 1, 9)), null)));

        assertThat(changes(new Step(
                        table.currentSnapshot().parentId(),
                        table.currentSnapshot().snapshotId(),
                        earlier)))
                .containsExactly(
                        row(2L, "a", List.of(List.of(1)), null, "DELETE"),
                        row(2L, "a", List.of(List.of(1)), null, "INSERT"));
    }

    @Test
    void undoingTheFirstCommitDeletesItsRowsInItsName() {
        writer.append(writer.row(1L, "a", 1));
        Snapshot first = table.currentSnapshot();

        assertThat(ChangeRows.read(table, Steps.spec(new Step(first.snapshotId(), null, 0), RowKind.CHANGES)))
                .containsExactly(row(1L, "a", 1, "DELETE", first.snapshotId(), first.timestampMillis() * 1000));
    }

    @Test
    void aTablesOwnChangeColumnIsRefused() {
        table.updateSchema().addColumn("_change_type", Types.StringType.get()).commit();
        writer.append(writer.row(1L, "a", 1));

        assertThatThrownBy(() -> changes(Steps.latest(table))).hasMessageContaining("_change_type of its own");
    }

    @Test
    void aShuffledRewriteOfManyBatchesGivesTheSameRowsWithLittleMemory() {
        int rows = 20_000;
        List<Record> rewritten = LongStream.range(0, rows)
                .mapToObj(id -> writer.row(id, "a", id % 7 == 0 ? 1 : 0))
                .collect(Collectors.toList());
        Collections.shuffle(rewritten, new Random(3));
        overwrite(
                writer.append(LongStream.range(0, rows)
                        .mapToObj(id -> writer.row(id, "a", 0))
                        .toList()),
                rewritten);
        List<List<Object>> expected = rewritten.stream()
                .filter(row -> row.get(2).equals(1))
                .flatMap(row ->
                        Stream.of(row(row.get(0), "a", 0, "UPDATE_BEFORE"), row(row.get(0), "a", 1, "UPDATE_AFTER")))
                .toList();

        assertThat(ChangeRows.typed(ChangeRows.read(
                        table,
                        Steps.spec(Steps.latest(table), RowKind.CHANGES, UpdateStyle.BEFORE_AND_AFTER, "id"),
                        table.schema().asStruct(),
                        null,
                        40_000)))
                .isEqualTo(expected);
    }
}
