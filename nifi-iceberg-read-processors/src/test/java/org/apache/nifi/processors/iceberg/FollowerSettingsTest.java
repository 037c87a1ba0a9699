package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Net changes, changes of schema, edits and lag. */
class FollowerSettingsTest {
    private Warehouse warehouse;
    private People people;
    private Flow flow;

    @BeforeEach
    void start(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        people.append(1, 2);
        flow = Flow.of(GetIceberg.class, warehouse).set("read-mode", "changes");
    }

    private List<String> changes() {
        return Flow.rows(flow.run().output()).stream()
                .map(row -> row.get("_change_type").asText() + " " + row.get("id"))
                .toList();
    }

    @Test
    void aDeleteAndALaterAppendAreOneUpdateOfARun() {
        flow.set("changes-per", "run").set("updates", "update").run();
        people.deleteAll();
        people.commit(people.table().newAppend().appendFile(people.write("other", 1)));
        people.append(2, 3);
        long undone = people.table().currentSnapshot().snapshotId();

        assertThat(changes()).containsExactlyInAnyOrder("UPDATE 1", "INSERT 3");
        assertThat(Flow.attribute(flow.output(), "iceberg.snapshot.id")).containsOnly(Long.toString(undone));

        people.rollBackTo(people.table().currentSnapshot().parentId());
        people.append(3);
        assertThat(changes()).containsExactly("DELETE 2");
    }

    @Test
    void aVersion3TableNeedsNoKey() {
        Table table = warehouse.create(
                "v3",
                new Schema(People.SCHEMA.columns()),
                PartitionSpec.unpartitioned(),
                Map.of("format-version", "3"));
        TableWriter writer = new TableWriter(table);
        DataFile first = writer.append(writer.row(1, "a"), writer.row(2, "b")).getFirst();
        flow.set("table-name", "v3").set("updates", "before-after").run();
        Schema withLineage = TypeUtil.join(table.schema(), new Schema(MetadataColumns.ROW_ID));
        String location = table.location() + "/data/rewritten.parquet";
        DataWriter<Record> rewritten =
                Uncheck.get(() -> Parquet.writeData(table.io().newOutputFile(location))
                        .schema(withLineage)
                        .withSpec(table.spec())
                        .createWriterFunc(GenericParquetWriter::create)
                        .build());
        rewritten.write(TableWriter.record(withLineage.asStruct(), 7, "b", 1L));
        rewritten.write(TableWriter.record(withLineage.asStruct(), 1, "c", null));
        Uncheck.run(rewritten::close);
        table.newOverwrite().deleteFile(first).addFile(rewritten.toDataFile()).commit();

        assertThat(changes()).containsExactly("DELETE 1", "UPDATE_BEFORE 2", "UPDATE_AFTER 7", "INSERT 1");
    }

    @Test
    void rowsThatAreOlderThanVersion3AreNotPaired() {
        Table table = warehouse.create("upgraded", new Schema(People.SCHEMA.columns()));
        People older = new People(table);
        older.append(1);
        flow.set("table-name", "upgraded").set("updates", "before-after").set("start-from", "earliest");
        older.rewrite(1, 2);
        older.commit(table.newOverwrite().deleteFile(older.fileOf(1)).addFile(older.write("n", 1, 3)));
        table.updateProperties().set("format-version", "3").commit();

        assertThat(changes()).containsExactly("INSERT 1", "INSERT 2", "DELETE 2", "INSERT 3");
    }

    @Test
    void onlyTheFirstFlowFileInANewSchemaDescribesIt() {
        flow.set("max-rows-per-flowfile", 1).run();
        assertThat(Flow.attribute(flow.output(), "iceberg.schema.id")).containsOnly("0");
        people.table().updateSchema().addColumn("gone", Types.IntegerType.get()).commit();
        people.append(3);
        assertThat(flow.run().output().getFirst().getAttribute("iceberg.schema.change"))
                .contains("\"added\":[{\"id\":3,\"name\":\"gone\"");
        people.table()
                .updateSchema()
                .renameColumn("name", "label")
                .updateColumn("id", Types.LongType.get())
                .deleteColumn("gone")
                .addColumn("place", Types.StructType.of(Types.NestedField.optional(1, "city", Types.StringType.get())))
                .commit();
        TableWriter writer = new TableWriter(people.table());
        writer.append(writer.row(4L, "n", null), writer.row(5L, "n", null));
        writer.append(writer.row(6L, "n", null));

        assertThat(Flow.attribute(flow.run().output(), "iceberg.schema.change")).containsExactly("""
                {"from-schema-id":1,"to-schema-id":2,"added":[{"id":4,"name":"place","type":"struct<5: city: optional string>"}],\
                "dropped":[{"id":3,"name":"gone","type":"int"}],"renamed":[{"id":2,"name":"label","type":"string","from":"name"}],\
                "widened":[{"id":1,"name":"id","type":"long","from":"int"}]}""", null, null);
        assertThat(Flow.attribute(flow.output(), "iceberg.schema.id")).containsOnly("2");
    }

    @Test
    void aRenameHoldsTheTableUntilItsSchemaIsAccepted() {
        flow.set("on-schema-change", "fail").run();
        Flow ofIds = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "changes")
                .set("on-schema-change", "fail")
                .set("columns", "id")
                .run();
        people.append(3);
        people.table().updateSchema().renameColumn("name", "label").commit();
        people.append(4);

        assertThat(Flow.ids(flow.run().to("success"))).containsExactly(3);
        assertThat(flow.failure().get("iceberg.read.error"))
                .contains("renames name to label", "add t:1 to Accepted Schemas");
        assertThat(flow.state()).containsEntry("lag.commits", "1");
        assertThat(Flow.ids(flow.set("accepted-schemas", "t:1").run().output())).containsExactly(4);
        assertThat(Flow.ids(ofIds.run().output())).containsExactly(3, 4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            start-from  | table                     | latest
            columns     | ~~                        | *
            columns     | id, name                  | "id" ,NAME
            filter      | id > 0 and name != 'X'    | (ID>0) AND /* but */ "name" <> 'X'
            ref         | ~~                        | main
            changes-per | commit                    | run
            """)
    void anEditThatChangesNoRowIsNoGap(String property, String before, String after) {
        flow.set(property, before).run();
        people.append(3);

        flow.set(property, after);

        assertThat(changes()).containsExactly("INSERT 3");
        assertThat(Flow.attribute(flow.output(), "iceberg.history.gap")).containsOnlyNulls();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            columns   | id, name    | name, id    | Columns
            filter    | name <> 'x' | name <> 'X' | Filter
            read-mode | changes     | new-rows    | Read Mode
            updates   | update      | before-after| Updates
            """)
    void anyOtherEditIsAGapThatNamesTheSetting(String property, String before, String after, String name) {
        flow.set(property, before).run();

        assertThat(flow.set(property, after).run().failure().get("iceberg.read.error"))
                .startsWith(name + " has changed");
    }

    @Test
    void theLagIsInTheStateInVerifyAndInAGauge() throws ReflectiveOperationException {
        flow.set("max-snapshots-per-trigger", 1).run();
        IntStream.range(3, 16).forEach(people::append);

        assertThat(flow.verify(Map.of()).getLast().getExplanation()).startsWith("The cursor is 13 commits, ");
        assertThat(flow.run().state()).containsEntry("lag.commits", "12").containsKey("lag.seconds");
        assertThat(flow.runner().getLogger().getWarnMessages()).isEmpty();
        Method gauges = MethodUtils.getAccessibleMethod(TestRunner.class, "getGaugeValues", String.class);
        if (gauges != null) {
            assertThat((List<?>) gauges.invoke(flow.runner(), "Commits behind: db.t"))
                    .last()
                    .isEqualTo(12.0);
        }
    }

    @Test
    void aBulletinComesBeforeRetentionWouldExpireTheCursor() {
        flow.set("max-snapshots-per-trigger", 1).run();
        people.table()
                .updateProperties()
                .set("history.expire.max-snapshot-age-ms", "1")
                .commit();
        people.append(3);
        flow.run();
        assertThat(flow.runner().getLogger().getWarnMessages())
                .as("a reader that keeps up")
                .isEmpty();
        people.append(4);
        people.append(5);

        assertThat(flow.run().runner().getLogger().getWarnMessages().toString())
                .contains("retention lets its snapshot expire");
    }
}
