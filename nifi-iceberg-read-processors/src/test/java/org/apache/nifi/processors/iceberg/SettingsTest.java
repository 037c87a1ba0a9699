package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.MockProcessContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Properties as people type them: they work, or the message names the cause. */
class SettingsTest {
    private People people;
    private Warehouse warehouse;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        people.append(1, 2);
    }

    private static String problems(Flow flow) {
        return ((MockProcessContext) flow.runner().getProcessContext())
                .validate()
                .toString();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "filter",
                "columns",
                "snapshot-id",
                "ref",
                "as-of-time",
                "catalog-namespace",
                "sql-time-zone",
                "s3.endpoint"
            })
    void aNameWithoutAValueMakesTheProcessorInvalid(String property) {
        for (String text : List.of("${nope}", "${ 'nope':trim() }", "a${user.name:append(${nope})}")) {
            assertThat(problems(Flow.of(GetIceberg.class, warehouse).set(property, text)))
                    .contains("${nope} is neither");
        }
    }

    @Test
    void aQueryCannotNameAnAttribute() {
        Flow query = Flow.of(QueryIceberg.class, warehouse).set("rows", "SELECT id FROM t WHERE name <> '${who}'");
        assertThat(problems(query)).contains("${who}", "question mark");

        query.runner().setEnvironmentVariableValue("who", "n1");
        assertThat(Flow.ids(query.run().output("rows"))).containsExactly(2);
        assertThat(Flow.lines(query.set("rows", "SELECT '$${nope}' AS a").run().output("rows")))
                .containsExactly("{\"a\":\"${nope}\"}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot-id", "ref", "as-of-time", "catalog-namespace"})
    void aMissingAttributeFailsItsFlowFile(String property) {
        Flow list = Flow.of(ListIcebergSplits.class, warehouse)
                .set("table-name", "db.t")
                .set(property, "${wanted}");

        assertThat(list.enqueue(Map.of()).run().failure())
                .containsEntry("iceberg.error.kind", "configuration")
                .extractingByKey("iceberg.read.error")
                .asString()
                .contains("${wanted}", "replaceNull");
        assertThat(list.set(property, "${wanted:replaceNull('')}")
                        .enqueue(Map.of())
                        .run()
                        .output())
                .hasSize(1);
    }

    @Test
    void aQueryEvaluatesItsExpressionsInEachRun() {
        Flow query = Flow.of(QueryIceberg.class, warehouse).set("rows", "SELECT ${nextInt()} AS id");
        query.runner().run(2);

        assertThat(Flow.ids(query.output("rows"))).hasSize(2).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"${now()}", "${now():toNumber()}"})
    void aStartTimeOfNowIsTheTimeOfTheFirstRun(String now) {
        Flow get = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "new-rows")
                .set("start-from", "time")
                .set("start-time", now);
        assertThat(get.run().output()).isEmpty();
        people.append(3);

        assertThat(Flow.ids(get.run().output())).containsExactly(3);
    }

    @Test
    void aTimeMayBeADateAsNiFiPrintsIt() {
        Flow get =
                Flow.of(GetIceberg.class, warehouse).set("as-of-time", "${literal('2099-07-01'):toDate('yyyy-MM-dd')}");

        assertThat(Flow.ids(get.run().output())).containsExactly(1, 2);
    }

    @Test
    void aFilterThatChangesWithEachRunIsNoGap() {
        Flow get = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "new-rows")
                .set("filter", "id > 1 AND ${nextInt()} >= 0");
        assertThat(Flow.ids(get.run().output())).containsExactly(2);
        people.append(3);

        assertThat(Flow.ids(get.run().output())).containsExactly(3);
    }

    @ParameterizedTest
    @CsvSource({"fliter, filter", "s3.endpont, s3.endpoint", "Read-Mode, read-mode"})
    void aMistypedPropertyIsRefusedWithTheNearestName(String typed, String meant) {
        assertThat(problems(Flow.of(GetIceberg.class, warehouse).set(typed, "x")))
                .contains("Did you mean '" + meant + "'?");
    }

    @Test
    void csvNeedsAChoiceAboutFormulas() {
        assertThat(problems(Flow.of(GetIceberg.class, warehouse).set("output-format", "csv")))
                .contains("Neutralise Formulas is required");
    }

    @Test
    void timesGoToARecordWriterAsExactTextByDefault() {
        TableWriter writer = new TableWriter(warehouse.create(
                "times", new Schema(Types.NestedField.optional(1, "at", Types.TimestampType.withoutZone()))));
        writer.append(writer.row(LocalDateTime.parse("2024-03-10T02:30:00.000001")));
        Flow get = Flow.of(GetIceberg.class, warehouse)
                .set("table-name", "times")
                .set("output-format", "record-writer")
                .service("record-writer", new JsonRecordSetWriter(), Map.of());

        assertThat(Flow.lines(get.run().output())).containsExactly("[{\"at\":\"2024-03-10T02:30:00.000001\"}]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"table-name", "ref", "snapshot-id", "as-of-time"})
    void anAttributeCannotStartALineInTheLog(String property) {
        Flow query =
                Flow.of(QueryIceberg.class, warehouse).set("rows", "SELECT 1").set(property, "${text}");
        assertThat(query.enqueue(Map.of("text", "x\n2026-01-01 ERROR forged"))
                        .run()
                        .failure())
                .containsEntry("iceberg.error.kind", "configuration");

        assertThat(query.runner().getLogger().getErrorMessages())
                .singleElement()
                .satisfies(logged -> {
                    assertThat(logged.getMsg() + Arrays.toString(logged.getArgs()) + logged.getThrowable())
                            .contains("forged")
                            .doesNotContain("\n");
                });
    }

    @Test
    void theSpecOfEachRowCanBeSelected() {
        assertThat(Flow.lines(Flow.of(GetIceberg.class, warehouse)
                        .set("columns", "_spec_id")
                        .run()
                        .output()))
                .containsOnly("{\"_spec_id\":0}");
    }
}
