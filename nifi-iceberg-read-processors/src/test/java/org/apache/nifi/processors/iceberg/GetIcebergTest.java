package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GetIcebergTest {
    private Warehouse warehouse;
    private People people;
    private Flow get;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        get = Flow.of(GetIceberg.class, warehouse);
    }

    @Test
    void writesATableThroughARecordWriter() {
        long snapshot = people.append(1, 2);

        get.set("output-format", "record-writer")
                .service("record-writer", new JsonRecordSetWriter(), Map.of())
                .run();

        assertThat(get.output()).hasSize(1);
        MockFlowFile flowFile = get.output().getFirst();
        assertThat(flowFile.getContent()).isEqualTo("[{\"id\":1,\"name\":\"n1\"},{\"id\":2,\"name\":\"n2\"}]");
        assertThat(flowFile.getAttributes())
                .containsAllEntriesOf(Map.of(
                        "record.count",
                        "2",
                        "mime.type",
                        "application/json",
                        "iceberg.catalog.namespace",
                        "db",
                        "iceberg.table.name",
                        "t",
                        "iceberg.snapshot.id",
                        "" + snapshot,
                        "fragment.index",
                        "0",
                        "fragment.count",
                        "1"))
                .containsAllEntriesOf(Map.of(
                        "iceberg.pushdown.filter",
                        "",
                        "iceberg.pushdown.columns",
                        "id,name",
                        "iceberg.scan.result.data.files",
                        "1",
                        "iceberg.scan.skipped.data.files",
                        "0",
                        "iceberg.scan.skipped.data.manifests",
                        "0"));
        assertThat(flowFile.getAttribute("filename")).startsWith("t-" + flowFile.getAttribute("fragment.identifier"));
        assertThat(get.runner().getProvenanceEvents()).singleElement().satisfies(event -> {
            assertThat(event.getEventType()).isEqualTo(ProvenanceEventType.RECEIVE);
            assertThat(event.getTransitUri()).isEqualTo(people.table().location());
        });
        assertThat(get.runner().getCounterValue("Records read")).isEqualTo(2);
        assertThat(get.runner().getCounterValue("Files read")).isEqualTo(1);
        assertThat(get.runner().getCounterValue("Bytes read")).isPositive();
        assertThat(get.state()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"json-lines, .jsonl, {", "csv, .csv, id", "avro, .avro, Obj", "parquet, .parquet, PAR1"})
    void writesEachBuiltInFormat(String format, String extension, String start) {
        people.append(1, 2);

        MockFlowFile flowFile = get.set("csv-neutralise-formulas", false)
                .set("output-format", format)
                .run()
                .output()
                .getFirst();

        assertThat(flowFile.getContent()).startsWith(start);
        assertThat(flowFile.getAttribute("filename")).endsWith(extension);
        assertThat(flowFile.getAttribute("record.count")).isEqualTo("2");
    }

    @Test
    void aTableWithoutASnapshotGivesOneEmptyFlowFile() {
        assertThat(get.run().output())
                .singleElement()
                .extracting(MockFlowFile::getAttributes)
                .satisfies(attributes -> assertThat(attributes)
                        .containsEntry("record.count", "0")
                        .containsEntry("fragment.count", "1"));
    }

    @Test
    void takesNamesAsPeopleTypeThem() {
        people.append(1);

        get.set("catalog-namespace", "")
                .set("table-name", " db.T ")
                .set("columns", " NAME , `id`, ")
                .run();

        assertThat(Flow.lines(get.output())).containsExactly("{\"name\":\"n1\",\"id\":1}");
    }

    @Test
    void aFilterSkipsFilesAndRows() {
        people.append(1, 2);
        people.append(3, 4);

        get.set("filter", "id > 3 AND UPPER(name) LIKE 'N%'")
                .set("columns", "name")
                .run();

        assertThat(Flow.lines(get.output())).containsExactly("{\"name\":\"n4\"}");
        assertThat(get.output().getFirst().getAttributes())
                .containsEntry("iceberg.scan.result.data.files", "1")
                .containsEntry("iceberg.scan.skipped.data.files", "1");
        assertThat(get.output().getFirst().getAttribute("iceberg.pushdown.filter"))
                .contains("id > 3")
                .doesNotContain("name");
    }

    @Test
    void aPastSnapshotHasItsOwnSchemaAndABranchHasTheTables() {
        long first = people.append(1);
        people.table()
                .manageSnapshots()
                .createTag("tag", first)
                .createBranch("branch", first)
                .commit();
        people.table().updateSchema().renameColumn("name", "label").commit();
        people.append(2);
        String then = "{\"id\":1,\"name\":\"n1\"}";

        assertThat(linesWith("snapshot-id", first)).containsExactly(then);
        assertThat(linesWith("as-of-time", people.timeOf(first))).containsExactly(then);
        assertThat(linesWith("ref", "tag")).containsExactly(then);
        assertThat(linesWith("ref", "branch")).containsExactly("{\"id\":1,\"label\":\"n1\"}");
        assertThat(Flow.lines(get.set("snapshot-id", first)
                        .set("filter", "name = 'n1'")
                        .run()
                        .output()))
                .containsExactly(then);
    }

    @Test
    void aNewerBranchDoesNotShowOnMain() {
        people.append(1);
        people.commit(
                people.table().newFastAppend().appendFile(people.write("n", 2)).toBranch("audit"));

        assertThat(Flow.ids(get.run().output())).containsExactly(1);
        assertThat(Flow.ids(get.set("as-of-time", Instant.now().plusSeconds(1))
                        .run()
                        .output()))
                .containsExactly(1);
    }

    private List<String> linesWith(String property, Object value) {
        return Flow.lines(
                Flow.of(GetIceberg.class, warehouse).set(property, value).run().output());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            columns     | id, nope   | no column 'nope'. Its columns are: id, name
            filter      | nope = 1   | nope
                    filter      | RAND() < 1 | cannot use RAND
            snapshot-id | 7          | no snapshot 7
            as-of-time  | 2001-01-01 | no snapshot as of 2001-01-01T00:00:00Z. Its history starts at
            ref         | nope       | no branch or tag 'nope'. It has: main
            table-name  | nope       | nope
            table-name  | other.t    | Give the namespace once
            """)
    void anErrorGivesOneDiagnosticAndYields(String property, String value, String cause) {
        people.append(1);

        get.set(property, value).run();

        assertThat(get.to("success")).isEmpty();
        assertThat(get.failure())
                .containsEntry("iceberg.error.kind", "configuration")
                .containsEntry("iceberg.catalog.namespace", "db")
                .containsKey("iceberg.table.name");
        assertThat(get.failure().get("iceberg.read.error")).contains(cause);
        assertThat(get.runner().isYieldCalled()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            snapshot-id           | 1.5
            as-of-time            | 01/02/2026
            columns               | "id
            filter                | id >
            filter                | 1 = 1; DROP TABLE t
            table-name            | ~ ~
            sql-time-zone         | Mars/Olympus
            max-rows-per-flowfile | -1
            max-rows-per-flowfile | 1,00
            output-format         | record-writer
            uri                   | http://127.0.0.1:1
            """)
    void badSettingsMakeItInvalid(String property, String value) {
        get.runner().assertValid();
        get.set(property, value).runner().assertNotValid();
    }

    @Test
    void settingsThatContradictEachOtherMakeItInvalid() {
        get.set("snapshot-id", 1).runner().assertValid();
        get.set("read-mode", "changes").runner().assertNotValid();
        get.set("read-mode", "snapshot").set("ref", "main").runner().assertNotValid();
    }

    @Test
    void verifyGoesStepByStepAndStopsAtTheFirstFailure() {
        people.append(1);
        get.set("output-format", "record-writer").service("record-writer", new AvroRecordSetWriter(), Map.of());
        assertThat(outcomes()).containsExactly("SUCCESSFUL", "SUCCESSFUL", "SUCCESSFUL", "SUCCESSFUL");

        people.table().io().deleteFile(people.fileOf(1).location());
        assertThat(outcomes()).containsExactly("SUCCESSFUL", "SUCCESSFUL", "SUCCESSFUL", "FAILED");

        get.set("columns", "nope");
        assertThat(outcomes()).containsExactly("SUCCESSFUL", "SUCCESSFUL", "FAILED", "SKIPPED");
    }

    private List<String> outcomes() {
        return get.verify(Map.of()).stream()
                .map(result -> result.getOutcome().name())
                .toList();
    }

    @Test
    void aNodeThatIsNotThePrimaryOneEmitsNothing() {
        people.append(1);
        get.runner().setIsConfiguredForClustering(true);
        get.runner().setPrimaryNode(false);
        assertThat(get.run().output()).isEmpty();

        get.runner().setPrimaryNode(true);
        assertThat(get.run().output()).hasSize(1);
    }
}
