package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What QueryIceberg takes from a FlowFile: its records as a table, and lists in its attributes. */
class QueryInputTest {
    private Warehouse warehouse;
    private People people;
    private Flow query;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        people.appendRange(0, 100);
        people.appendRange(100, 200);
        people.appendRange(200, 300);
        query = Flow.of(QueryIceberg.class, warehouse);
    }

    private Flow send(String... contents) {
        if (query.runner().getControllerService("record-reader") == null) {
            query.service("record-reader", new JsonTreeReader(), Map.of());
        }
        query.runner().setIncomingConnection(true);
        Stream.of(contents).forEach(query.runner()::enqueue);
        return query.run();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT f.id, t.name FROM FLOWFILE f JOIN t ON t.id = f.id                         | {"id":5,"name":"n5"}
            SELECT f.id, t.name FROM flowfile f LEFT JOIN t ON t.id = f.id ORDER BY 1         | {"id":-1,"name":null}{"id":5,"name":"n5"}
            SELECT id FROM FlowFile f WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.id = f.id)    | {"id":-1}
            SELECT name FROM this_table WHERE id IN (SELECT id FROM FLOWFILE)                 | {"name":"n5"}
            """)
    void joinsTheInputAndSkipsFilesByItsKeys(String sql, String rows) throws IOException {
        Files.delete(Path.of(people.fileOf(250).location().replaceFirst("^file:", "")));
        query.set("q", sql);

        assertThat(String.join("", Flow.lines(send("[{\"id\":5},{\"id\":-1}]").output("q"))))
                .isEqualTo(rows);
        assertThat(query.to("original"))
                .singleElement()
                .satisfies(input -> input.assertContentEquals("[{\"id\":5},{\"id\":-1}]"));
    }

    @Test
    void eachInputHasItsOwnSchema() {
        query.set("q", "SELECT * FROM FLOWFILE");

        assertThat(Flow.lines(send(
                                "{\"a\":1,\"b\":0.1} {\"a\":3000000000,\"b\":2}",
                                "{\"s\":{\"x\":1},\"l\":[1,null]} {\"s\":{\"y\":\"z\"},\"l\":[]} {}",
                                "{\"m\":1} {\"m\":\"one\"} {\"m\":{\"k\":[true]}}")
                        .output("q")))
                .containsExactly(
                        "{\"a\":1,\"b\":0.1}",
                        "{\"a\":3000000000,\"b\":2.0}",
                        "{\"s\":{\"x\":1,\"y\":null},\"l\":[1,null]}",
                        "{\"s\":{\"x\":null,\"y\":\"z\"},\"l\":[]}",
                        "{\"s\":null,\"l\":null}",
                        "{\"m\":\"1\"}",
                        "{\"m\":\"one\"}",
                        "{\"m\":\"{\\\"k\\\":[true]}\"}");
    }

    @Test
    void readsTheTypesOfAnAvroFile() {
        query.service("record-reader", new AvroReader(), Map.of()).set("q", "SELECT * FROM FLOWFILE");
        Flow source = Flow.of(QueryIceberg.class, warehouse)
                .set(
                        "q",
                        "SELECT CAST(1.5 AS DECIMAL(5, 2)) AS d, DATE '2026-03-01' AS dt, X'0102' AS b, MAP['k', 1] AS m, TRUE AS f, CAST('2026-03-01 10:00:00.123' AS TIMESTAMP WITH LOCAL TIME ZONE) AS ts");
        List<String> expected = Flow.lines(source.run().output("q"));

        assertThat(Flow.lines(
                        query.enqueue(source.set("output-format", "avro").run().output("q"))
                                .run()
                                .output("q")))
                .hasSize(1)
                .isEqualTo(expected);
    }

    @Test
    void aMalformedInputGoesWholeToFailure() {
        query.service(
                        "record-reader",
                        new CSVReader(),
                        Map.of(
                                "schema-access-strategy",
                                "schema-text-property",
                                "schema-text",
                                "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"id\",\"type\":\"int\"}]}"))
                .set("max-rows-per-flowfile", 10)
                .set("q", "SELECT * FROM FLOWFILE");
        String content = "1\n".repeat(10_000) + "oops\n";

        assertThat(send(content).failure())
                .containsEntry("iceberg.error.kind", "data")
                .hasEntrySatisfying(
                        "iceberg.query.error", error -> assertThat(error).contains("FlowFile's records", "oops"));
        query.to("failure").getFirst().assertContentEquals(content);
        assertThat(query.to("q")).isEmpty();
    }

    @Test
    void aLargeInputSpills() {
        query.set(
                "q",
                "SELECT COUNT(*) AS n, COUNT(t.id) AS known FROM FLOWFILE a JOIN FLOWFILE b USING (id) LEFT JOIN t USING (id) WHERE a.text = b.text");

        send(IntStream.range(0, 50_000)
                .mapToObj(id -> "{\"id\":%d,\"text\":\"%0100d\"}\n".formatted(id, id))
                .collect(Collectors.joining()));

        assertThat(Flow.lines(query.output("q"))).containsExactly("{\"n\":50000,\"known\":300}");
        assertThat(query.runner().getCounterValue("Bytes spilled")).isGreaterThan(1 << 20);
    }

    @Test
    void readsAMetadataTableAsSparkNamesIt() {
        query.set("q", "SELECT COUNT(*) AS n FROM db.t.snapshots").run();

        assertThat(Flow.lines(query.output("q"))).containsExactly("{\"n\":3}");
    }

    @Test
    void saysWhatFlowFileLacks() {
        query.set("q", "SELECT id FROM FLOWFILE");

        assertThat(query.enqueue(Map.of()).run().failure().get("iceberg.query.error"))
                .contains("needs a Record Reader");
        assertThat(send("[]").failure().get("iceberg.query.error")).contains("FLOWFILE has no columns");
        assertThat(query.verify(Map.of()))
                .allMatch(step -> step.getOutcome() == ConfigVerificationResult.Outcome.SUCCESSFUL);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id IN (?)                    | [1, "150", 2.0]   | 3
            id = ANY(?)                  | [1, null]         | 1
            id = ANY(?)                  | []                | 0
            id IN (?)                    | 7                 | 1
            id NOT IN (?)                | [1, 2, 2]         | 298
            id NOT IN (?)                | [1, null]         | 0
            id <> ALL(?)                 | []                | 300
            name IN (?)                  | ["n1", "') OR 1=1 --"] | 1
            """)
    void aParameterCanBeAList(String condition, String value, int count) {
        query.set("q", "SELECT COUNT(*) AS n FROM t WHERE " + condition + " AND id >= ?");

        query.enqueue(Map.of("sql.args.1.value", value, "sql.args.2.value", "0"))
                .run();

        assertThat(Flow.lines(query.output("q"))).containsExactly("{\"n\":" + count + "}");
    }

    @Test
    void listsOfAnyLengthSkipFiles() {
        query.set("q", "SELECT id FROM t WHERE id IN (?)");

        Stream.of(
                        List.of(1, 2, 3),
                        List.of(4),
                        IntStream.range(-9_998, 2).boxed().toList())
                .forEach(ids -> query.enqueue(Map.of("sql.args.1.value", ids.toString())));

        assertThat(Flow.ids(query.run().output("q"))).containsExactly(1, 2, 3, 4, 0, 1);
        assertThat(Flow.attribute(query.output("q"), "iceberg.scan.result.data.files"))
                .containsOnly("1");
        Map.of(
                        "[1,",
                        "no JSON array",
                        "[[1]]",
                        "cannot be arrays",
                        "[\"x\"]",
                        "Parameter 1 ",
                        Collections.nCopies(10_001, 1).toString(),
                        "more than 10000")
                .forEach((list, cause) -> assertThat(query.enqueue(Map.of("sql.args.1.value", list))
                                .run()
                                .failure()
                                .get("iceberg.query.error"))
                        .contains(cause));
    }

    @Test
    void theTableComesFromAnAttributeAndProvenanceNamesEach() {
        People other = new People(warehouse, "other");
        other.append(7, 1000);
        query.set("table-name", "${table}").set("q", "SELECT this_table.id FROM THIS_TABLE JOIN t USING (id)");

        assertThat(Flow.ids(query.enqueue(Map.of("table", "other")).run().output("q")))
                .containsExactly(7);
        assertThat(query.runner().getProvenanceEvents())
                .filteredOn(event -> event.getEventType() == ProvenanceEventType.FETCH)
                .extracting(ProvenanceEventRecord::getTransitUri)
                .containsExactlyInAnyOrder(
                        other.table().location(), people.table().location());
        query.set("q", "SELECT * FROM ${table}").runner().assertNotValid();
    }
}
