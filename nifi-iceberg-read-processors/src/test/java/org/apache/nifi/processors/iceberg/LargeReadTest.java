package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeReadTest {
    private static final int ROWS = 20_000;

    private People people;
    private Flow get;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        Warehouse warehouse = new Warehouse(folder);
        people = new People(warehouse);
        // A plan lists the newest manifest first.
        people.appendRange(ROWS / 2, ROWS);
        people.appendRange(0, ROWS / 2);
        get = Flow.of(GetIceberg.class, warehouse).set("max-rows-per-flowfile", "3,000");
    }

    private static void assertWholeRead(List<MockFlowFile> flowFiles) {
        assertThat(Flow.ids(flowFiles).stream().sorted().toList())
                .isEqualTo(IntStream.range(0, ROWS).boxed().toList());
        assertThat(Set.copyOf(Flow.attribute(flowFiles, "fragment.identifier"))).hasSize(1);
        assertThat(Set.copyOf(Flow.attribute(flowFiles, "iceberg.snapshot.id"))).hasSize(1);
        assertThat(Flow.attribute(flowFiles, "fragment.index"))
                .isEqualTo(IntStream.range(0, flowFiles.size())
                        .mapToObj(Integer::toString)
                        .toList());
        assertThat(flowFiles.getLast().getAttribute("fragment.count")).isEqualTo("" + flowFiles.size());
    }

    @Test
    void cutsAReadIntoFullFlowFiles() {
        List<MockFlowFile> flowFiles = get.run().output();

        assertWholeRead(flowFiles);
        assertThat(Flow.attribute(flowFiles, "record.count"))
                .containsExactly("3000", "3000", "3000", "3000", "3000", "3000", "2000");
        assertThat(Flow.attribute(flowFiles, "fragment.count")).containsOnly("7");
        assertThat(get.state()).isEmpty();
    }

    @Test
    void aReadThatJustFitsGivesOneFlowFile() {
        assertThat(get.set("max-rows-per-flowfile", ROWS).run().output()).hasSize(1);
        assertThat(get.set("max-rows-per-flowfile", 0).run().output()).hasSize(1);
    }

    @Test
    void withAFilterOnlyTheLastFlowFileHasTheCount() {
        assertThat(Flow.attribute(get.set("filter", "MOD(id, 4) = 0").run().output(), "fragment.count"))
                .containsExactly(null, "2");
    }

    @Test
    void aRecordWriterFillsSeveralFlowFilesAtOnce() {
        people.appendRange(ROWS, 250_000);
        get.set("max-rows-per-flowfile", 100_000)
                .set("read-threads", 2)
                .set("columns", "id")
                .set("output-format", "record-writer");

        List<MockFlowFile> flowFiles = get.service(
                        "record-writer", new JsonRecordSetWriter(), Map.of("output-grouping", "output-oneline"))
                .run()
                .output();

        assertThat(Flow.attribute(flowFiles, "record.count")).containsExactly("100000", "100000", "50000");
        assertThat(flowFiles.stream()
                        .map(flowFile -> Flow.lines(List.of(flowFile)).size()))
                .containsExactly(100_000, 100_000, 50_000);
        assertThat(Flow.ids(flowFiles).stream().sorted().toList())
                .isEqualTo(IntStream.range(0, 250_000).boxed().toList());
    }

    @Test
    void parquetOutputCopiesWholeRowGroupsThatFit() {
        people.appendRange(ROWS, ROWS + 400_000);
        people.appendRange(-400_000, 0);
        get.set("output-format", "parquet");

        assertThat(Flow.attribute(
                        get.set("max-rows-per-flowfile", 500_000).run().output(), "record.count"))
                .containsExactly("400000", "420000");
        assertThat(Flow.attribute(get.output(), "fragment.count")).containsExactly(null, "2");
        assertThat(Flow.attribute(
                        get.set("max-rows-per-flowfile", 300_000).run().output(), "record.count"))
                .containsExactly("300000", "300000", "220000");
    }

    @Test
    void aPausedReadGivesItsTriggerBackAndGoesOnByItself() throws InterruptedException {
        get.runner().setRelationshipUnavailable("success");
        get.runner().run(1, false);
        assertThat(get.output()).isEmpty();

        get.runner().setRelationshipAvailable("success");
        get.awaitCounter("Records read", ROWS);
        get.runner().unSchedule();
        get.runner().stop();

        assertWholeRead(get.output());
    }

    @Test
    void aFullFailureQueueHoldsTheReadBack() {
        get.runner().setRelationshipUnavailable("failure");

        assertThat(get.set("columns", "nope").run().output()).isEmpty();
    }

    /** Delivers the first file, and fails on the second. */
    private List<MockFlowFile> failHalfWay() throws IOException {
        Path file = Path.of(people.fileOf(ROWS - 1).location().replaceFirst("^file:/*", "/"));
        byte[] content = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(content, content.length / 2));
        get.run();
        Files.write(file, content);

        assertThat(get.failure().get("iceberg.read.error"))
                .contains(file.getFileName().toString());
        assertThat(get.failure())
                .containsEntry("iceberg.error.kind", "data")
                .containsEntry("iceberg.rows.delivered", "9000");
        assertThat(Flow.attribute(get.to("success"), "fragment.identifier"))
                .hasSize(3)
                .containsOnly(get.failure().get("fragment.identifier"));
        return get.to("success");
    }

    @Test
    void afterAFailureItGoesOnInTheSameSnapshot() throws IOException {
        List<MockFlowFile> flowFiles = new ArrayList<>(failHalfWay());
        people.append(-1);

        flowFiles.addAll(get.set("max-rows-per-flowfile", 7000).run().output());

        assertWholeRead(flowFiles);
        assertThat(get.state()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"columns", "filter", "expiry", "plan"})
    void aReadThatCannotGoOnStartsAgainUnderANewIdentifier(String change) throws IOException {
        String abandoned = failHalfWay().getFirst().getAttribute("fragment.identifier");
        switch (change) {
            case "columns" -> get.set("columns", "id");
            case "filter" -> get.set("filter", "id >= 0");
            case "expiry" -> {
                long pinned = people.table().currentSnapshot().snapshotId();
                people.commit(people.table().newFastAppend());
                people.expire(pinned);
            }
            default -> {
                Map<String, String> state = new HashMap<>(get.state());
                state.put("progress.split.key", "from another plan");
                get.runner().getStateManager().setState(state, Scope.CLUSTER);
            }
        }

        List<MockFlowFile> flowFiles = get.run().output();

        assertWholeRead(flowFiles);
        assertThat(flowFiles.getFirst().getAttribute("fragment.identifier")).isNotEqualTo(abandoned);
    }

    @Test
    void unreachableStateIsATransientFailureAndNoRead() {
        get.runner().getStateManager().setFailOnStateGet(Scope.CLUSTER, true);

        assertThat(get.run().failure()).containsEntry("iceberg.error.kind", "transient");
        assertThat(get.to("success")).isEmpty();
    }
}
