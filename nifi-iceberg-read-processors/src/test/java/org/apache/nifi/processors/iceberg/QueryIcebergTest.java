package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.service.IcebergRestCatalogService;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.processors.iceberg.testing.Views;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryIcebergTest {
    private Warehouse warehouse;
    private People people;
    private Flow query;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        people.append(3, 4);
        people.append(1, 2);
        query = Flow.of(QueryIceberg.class, warehouse);
    }

    @Test
    void eachQueryHasItsRelationshipAndItsScanOnTheFlowFile() {
        query.set("late", "SELECT id FROM t WHERE id > 3")
                .set("upper", "SELECT name FROM db.t WHERE UPPER(name) = 'N1';")
                .run();

        assertThat(Flow.lines(query.output("late"))).containsExactly("{\"id\":4}");
        assertThat(Flow.lines(query.output("upper"))).containsExactly("{\"name\":\"n1\"}");
        assertThat(query.output("late").getFirst().getAttributes())
                .containsAllEntriesOf(Map.of(
                        "QueryIceberg.query",
                        "late",
                        "iceberg.pushdown.columns",
                        "id",
                        "iceberg.scan.result.data.files",
                        "1",
                        "iceberg.scan.skipped.data.files",
                        "1",
                        "iceberg.snapshot.id",
                        "" + people.table().currentSnapshot().snapshotId(),
                        "record.count",
                        "1",
                        "fragment.count",
                        "1"));
        assertThat(query.output("late").getFirst().getAttribute("iceberg.pushdown.filter"))
                .contains("id > 3");
        assertThat(query.output("upper").getFirst().getAttributes())
                .containsEntry("iceberg.pushdown.filter", "")
                .containsEntry("iceberg.scan.result.data.files", "2");
    }

    @Test
    void showsACatalogAndReadsItsViews(@TempDir Path folder) {
        try (JdbcCatalog catalog = new JdbcCatalog();
                RestCatalogServer server = new RestCatalogServer(catalog)) {
            catalog.setConf(warehouse.catalog().getConf());
            catalog.initialize(
                    "lake",
                    Map.of(
                            "uri",
                            "jdbc:sqlite:" + folder.resolve("lake.db"),
                            "warehouse",
                            folder.toUri().toString(),
                            "jdbc.schema-version",
                            "V1"));
            catalog.registerTable(TableIdentifier.of("db", "t"), TableUtil.metadataFileLocation(people.table()));
            Views.create(catalog, TableIdentifier.of("db", "halves"), "SELECT SUM(id / 2) FROM t");

            Flow flow = new Flow(
                            QueryIceberg.class, new IcebergRestCatalogService(), Map.of("catalog-uri", server.uri()))
                    .set("view", "SELECT * FROM lake.db.HALVES")
                    .set("namespaces", "SHOW NAMESPACES")
                    .set("tables", "SHOW TABLES IN db LIKE 't*'")
                    .set("views", "SHOW VIEWS")
                    .set("snapshots", "SELECT COUNT(*) AS n FROM db.t, db.t.snapshots")
                    .run();

            assertThat(Stream.of("view", "namespaces", "tables", "views", "snapshots")
                            .flatMap(name -> Flow.lines(flow.output(name)).stream()))
                    .containsExactly(
                            "{\"c1\":5}",
                            "{\"namespace\":\"db\"}",
                            "{\"namespace\":\"db\",\"name\":\"t\"}",
                            "{\"namespace\":\"db\",\"name\":\"halves\"}",
                            "{\"n\":8}");
        }
    }

    @Test
    void aRequestSeesEveryCommitFromBeforeItWasQueued() throws InterruptedException {
        TestRunner runner =
                query.set("n", "SELECT COUNT(*) AS id FROM t").enqueue(Map.of()).runner();
        Thread.sleep(2);
        runner.run(1, false);
        people.append(5);
        query.enqueue(Map.of());
        runner.run(1, true, false);

        assertThat(Flow.ids(query.output("n"))).containsExactly(4, 5);
    }

    @Test
    void relationshipsComeAndGoWithQueriesButNotWithOverrides() {
        query.set("rows", "SELECT * FROM t")
                .set("catalog.client.region", "eu-west-1")
                .runner()
                .assertValid();
        assertThat(query.runner().getProcessor().getRelationships())
                .extracting(Relationship::getName)
                .containsExactlyInAnyOrder("rows", "original", "failure");

        query.runner().removeProperty("rows");

        assertThat(query.runner().getProcessor().getRelationships())
                .extracting(Relationship::getName)
                .containsExactlyInAnyOrder("original", "failure");
        query.runner().assertNotValid();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            q                  | SELEC 1
            q                  | DELETE FROM t
            failure            | SELECT 1
            original           | SELECT 1
            catalog.uri        | http://127.0.0.1:1
            query-memory-limit | lots
            """)
    void badSettingsMakeItInvalid(String property, String value) {
        query.set("good", "SELECT 1").runner().assertValid();
        query.set(property, value).runner().assertNotValid();
    }

    @Test
    void aQueryThatFailsLateCostsTheOthersNothingAndNeverLooksComplete() {
        people.append(0);
        people.appendRange(10, 20_010);
        query.set("max-rows-per-flowfile", 5000)
                .set("bad", "SELECT 100 / id AS id FROM t")
                .set("good", "SELECT COUNT(*) AS id FROM t")
                .run();

        assertThat(Flow.ids(query.to("good"))).containsExactly(20_005);
        assertThat(query.failure())
                .containsEntry("QueryIceberg.query", "bad")
                .containsEntry("iceberg.error.kind", "data")
                .containsEntry(
                        "iceberg.rows.delivered", "" + Flow.ids(query.to("bad")).size());
        assertThat(query.failure().get("iceberg.query.error")).containsIgnoringCase("division by zero");
        assertThat(Flow.attribute(query.to("bad"), "fragment.identifier"))
                .isNotEmpty()
                .containsOnly(query.failure().get("fragment.identifier"));
        assertThat(Flow.attribute(query.to("bad"), "fragment.count")).containsOnlyNulls();
    }

    @Test
    void anEmptyResultIsAFlowFileUnlessThatIsTurnedOff() {
        query.set("none", "SELECT * FROM t WHERE id < 0");

        assertThat(Flow.attribute(query.run().output("none"), "record.count")).containsExactly("0");
        assertThat(query.set("include-zero-record-flowfiles", false).run().output("none"))
                .isEmpty();
    }

    @Test
    void aJoinRecordsEachTablesSnapshotAndTimeTravelAppliesToTheOwnTable() {
        long past = people.table().currentSnapshot().parentId();
        long other = new People(warehouse, "other").append(2, 3);

        query.set("snapshot-id", past)
                .set("both", "SELECT a.id FROM DB.T a JOIN other b ON a.id = b.id")
                .run();

        assertThat(Flow.ids(query.output("both"))).containsExactly(3);
        JsonNode snapshots = Flow.parse(query.output("both").getFirst().getAttribute("iceberg.snapshot.ids"));
        assertThat(snapshots.get("db.t").asText()).isEqualTo("" + past);
        assertThat(snapshots.get("db.other").asText()).isEqualTo("" + other);
    }

    @Test
    void allQueriesOfATriggerSeeOneSnapshot() throws InterruptedException {
        query.set("a", "SELECT id FROM t").set("b", "SELECT id FROM t");
        query.runner().setRelationshipUnavailable("a");
        query.runner().run(1, false);
        people.append(5);

        query.runner().setRelationshipAvailable("a");
        query.awaitCounter("Records read", 8);
        query.runner().stop();

        assertThat(Flow.ids(query.output("b"))).containsExactlyInAnyOrder(1, 2, 3, 4);
    }

    @Test
    void oneTriggerAnswersEveryInputWithItsTableAndParameters() {
        query.set("table-name", "${table}").set("found", "SELECT id FROM t WHERE id = ? OR name = ?");
        query.enqueue(Map.of(
                "table",
                "t",
                "sql.args.1.type",
                "4",
                "sql.args.1.value",
                "1",
                "sql.args.2.type",
                "varchar",
                "sql.args.2.value",
                "n4",
                "fragment.count",
                "9"));
        query.enqueue(Map.of(
                "table",
                "t",
                "sql.args.1.value",
                "2",
                "sql.args.2.value",
                "x' OR '1' = '1",
                "iceberg.query.error",
                "earlier"));
        query.runner().setIsConfiguredForClustering(true);
        query.runner().setPrimaryNode(false);

        query.runner().run();

        assertThat(query.output("found").stream().map(flowFile -> Set.copyOf(Flow.ids(List.of(flowFile)))))
                .containsExactly(Set.of(1, 4), Set.of(2));
        assertThat(Flow.attribute(query.output("found"), "sql.args.1.value")).containsExactly("1", "2");
        assertThat(Flow.attribute(query.output("found"), "fragment.count")).containsOnly("1");
        assertThat(Flow.attribute(query.output("original"), "iceberg.query.error"))
                .containsExactly(null, null);
        assertThat(query.runner().getProvenanceEvents())
                .filteredOn(event -> event.getEventType() == ProvenanceEventType.FETCH)
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "sql.args.1.type, thing, no JDBC type",
        "sql.args.3.value, 1, neither sql.args.2.type",
        "sql.args.1.value, abc, abc",
        "table, nope, nope"
    })
    void aBadInputGoesToFailureWithTheCause(String attribute, String value, String cause) {
        Map<String, String> attributes = new HashMap<>(Map.of("table", "t", "sql.args.1.value", "1"));
        attributes.put(attribute, value);

        query.set("table-name", "${table}")
                .set("found", "SELECT id FROM t WHERE id = ?")
                .enqueue(attributes)
                .run();

        assertThat(query.failure().get("iceberg.query.error")).contains(cause);
        assertThat(query.failure()).containsEntry("QueryIceberg.query", "found");
        assertThat(query.to("failure").getFirst().getContent()).isEqualTo("request");
        assertThat(query.to("original")).isEmpty();
    }

    @Test
    void aShortResultThatCannotBeWrittenLeavesNoFlowFile() {
        query.set("output-format", "record-writer")
                .service("record-writer", new JsonRecordSetWriter(), Map.of())
                .set("temporal-values", "nifi")
                .set("q", "SELECT DATE '0001-01-01' - 900 AS d FROM t WHERE id = 1")
                .enqueue(Map.of())
                .run();

        assertThat(query.failure().get("iceberg.query.error")).contains("iso-text");
        assertThat(query.to("q")).isEmpty();
    }

    @Test
    void aFailedInputGetsItsOwnFragmentAttributesBackWhenItSucceeds() {
        Map<String, String> own =
                Map.of("fragment.identifier", "upstream", "fragment.index", "1", "fragment.count", "2");
        query.set("q", "SELECT nope FROM t").enqueue(own).run();
        assertThat(query.failure())
                .doesNotContainKey("fragment.count")
                .doesNotContainEntry("fragment.identifier", "upstream");

        query.set("q", "SELECT id FROM t").enqueue(query.to("failure")).run();

        assertThat(query.output("original").getFirst().getAttributes())
                .containsAllEntriesOf(own)
                .doesNotContainKeys(
                        "iceberg.input.fragment.identifier", "iceberg.rows.delivered", "iceberg.query.error");
        assertThat(query.output("q").getFirst().getAttributes())
                .containsEntry("fragment.count", "1")
                .doesNotContainKey("iceberg.query.error");
    }

    @Test
    void aFullFailureQueueEndsTheTriggerAndAFailingExpressionFailsItsInput() {
        query.set("table-name", "${request:jsonPath('$.table')}")
                .set("q", "SELECT id FROM t")
                .enqueue(Map.of("request", "{"))
                .enqueue(Map.of("request", "{"));
        query.runner().setRelationshipUnavailable("failure");

        query.runner().run(2, false);

        assertThat(query.to("failure")).hasSize(2);
        query.runner().stop();
    }

    @Test
    void eachFailingQueryGetsACopyOfTheInput() {
        query.set("a", "SELECT nope FROM t")
                .set("b", "SELECT id FROM t")
                .set("c", "SELECT * FROM nope")
                .enqueue(Map.of())
                .run();

        assertThat(Flow.attribute(query.to("failure"), "QueryIceberg.query")).containsExactly("a", "c");
        assertThat(query.to("failure")).extracting(MockFlowFile::getContent).containsOnly("request");
        assertThat(Flow.ids(query.to("b"))).hasSize(4);
    }

    @Test
    void aStopPutsTheInputBackAndCompletesNoResult() {
        query.set("a", "SELECT id FROM t").set("b", "SELECT id FROM t").runner().setRelationshipUnavailable("b");

        query.enqueue(Map.of()).run();

        assertThat(query.runner().getQueueSize().getObjectCount()).isEqualTo(1);
        assertThat(query.output("a")).isEmpty();
    }

    @Test
    void withoutInputOnlyThePrimaryNodeRunsAndAnEmptyQueueRunsNothing() {
        query.set("rows", "SELECT id FROM t").runner().setIncomingConnection(true);
        assertThat(query.run().output("rows")).isEmpty();

        query.runner().setIncomingConnection(false);
        query.runner().setIsConfiguredForClustering(true);
        query.runner().setPrimaryNode(false);
        assertThat(query.run().output("rows")).isEmpty();
    }

    @Test
    void theTimeoutFailsAQueryByNameAndTheMemoryLimitMakesItSpill() {
        people.appendRange(10, 20_000);

        query.set("query-timeout", "300 millis")
                .set("q", "SELECT MAX(a.id + b.id + c.id) FROM t a, t b, t c")
                .run();
        assertThat(query.failure().get("iceberg.query.error")).contains("Query Timeout of 0.3 seconds");

        query.set("query-timeout", "0 sec")
                .set("query-memory-limit", "64 kb")
                .set("q", "SELECT * FROM t ORDER BY name")
                .run();
        assertThat(Flow.rows(query.output("q")))
                .map(row -> row.get("name").asText())
                .hasSizeGreaterThan(19_990)
                .isSorted();
        assertThat(query.runner().getCounterValue("Bytes spilled")).isPositive();
        assertThat(query.runner().getLogger().getInfoMessages())
                .anyMatch(message -> Arrays.toString(message.getArgs()).contains("Spilling a sort to"));
    }

    @Test
    void theTimeZoneIsAProperty() {
        query.set("sql-time-zone", "asia/tokyo")
                .set("q", "SELECT CAST(TIMESTAMP '2026-03-01 09:00:00' AS TIMESTAMP WITH LOCAL TIME ZONE) AS moment")
                .run();

        assertThat(OffsetDateTime.parse(
                        Flow.rows(query.output("q")).getFirst().get("moment").asText()))
                .isEqualTo("2026-03-01T00:00Z");
    }

    @Test
    void verifyBindsEachQuery() {
        query.set("a", "SELECT id AS n FROM t WHERE id = ?").set("b", "SELECT nope FROM t");

        List<ConfigVerificationResult> results = query.verify(Map.of("sql.args.1.value", "1"));

        assertThat(results)
                .extracting(result -> result.getOutcome().name())
                .containsExactly("SUCCESSFUL", "SUCCESSFUL", "SUCCESSFUL", "FAILED", "SKIPPED");
        assertThat(results.get(2).getExplanation()).endsWith("columns n");
        assertThat(results.get(3).getExplanation()).contains("nope");
    }
}
