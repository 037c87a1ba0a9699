package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.service.IcebergRestCatalogService;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListAndFetchTest {
    private Warehouse warehouse;
    private People people;
    private Flow list;
    private Flow fetch;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        list = Flow.of(ListIcebergSplits.class, warehouse).set("target-split-size", "1 B");
        fetch = Flow.of(FetchIcebergSplit.class, warehouse);
    }

    private List<MockFlowFile> listAndFetch() {
        return fetch.enqueue(list.run().output()).run().output();
    }

    @Test
    void eachSplitHandsItsPlaceInTheReadToItsRows() {
        AppendFiles append = people.table().newAppend();
        IntStream.range(0, 45).forEach(id -> append.appendFile(people.write("n", id)));
        people.commit(append);
        List<MockFlowFile> splits =
                list.set("columns", "id").set("filter", "id <> 7").run().output();
        people.append(99);

        List<MockFlowFile> output = fetch.enqueue(splits).run().output();

        assertThat(Flow.ids(output))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 45).filter(id -> id != 7).boxed().toList());
        assertThat(Flow.attribute(output, "fragment.index"))
                .isEqualTo(IntStream.range(0, splits.size())
                        .mapToObj(Integer::toString)
                        .toList());
        assertThat(Flow.attribute(output, "fragment.count")).containsOnly("" + splits.size());
        assertThat(Flow.attribute(output, "fragment.identifier"))
                .containsOnly(splits.getFirst().getAttribute("fragment.identifier"));
        assertThat(fetch.to("original")).hasSameSizeAs(splits);
        assertThat(list.state()).isEmpty();
    }

    @Test
    void aSplitOfSeveralFlowFilesIsAFragmentSetOfItsOwn() {
        people.append(1, 2, 3);
        fetch.set("max-rows-per-flowfile", 2);

        List<MockFlowFile> output = listAndFetch();

        String read = list.output().getFirst().getAttribute("fragment.identifier");
        assertThat(Flow.attribute(output, "record.count")).containsExactly("2", "1");
        assertThat(Flow.attribute(output, "fragment.count")).containsOnly("2");
        assertThat(Flow.attribute(output, "fragment.identifier")).doesNotContain(read);
        assertThat(Flow.attribute(output, "iceberg.split.read.id")).containsOnly(read);
    }

    @Test
    void anEmptyTableStillCompletesARead() {
        List<MockFlowFile> output = listAndFetch();

        assertThat(Flow.attribute(output, "record.count")).containsExactly("0");
        assertThat(Flow.attribute(output, "fragment.count")).containsExactly("1");
    }

    @Test
    void theOrderOfChangesCountsOnAcrossCommitsAndTriggers() {
        people.append(1);
        people.append(2);
        list.set("read-mode", "changes");
        List<MockFlowFile> output = new ArrayList<>(listAndFetch());
        people.upsert(1);
        people.append(3);
        output.addAll(listAndFetch());

        assertThat(Flow.attribute(output, "iceberg.order.index"))
                .isEqualTo(IntStream.range(0, output.size())
                        .mapToObj(Integer::toString)
                        .toList());
        assertThat(Set.copyOf(Flow.attribute(output, "iceberg.order.group"))).hasSize(1);
        assertThat(Flow.rows(output).stream()
                        .skip(2)
                        .map(row -> row.get("_change_type").asText() + " "
                                + row.get("name").asText()))
                .containsExactly("DELETE n1", "INSERT new1", "INSERT n3");
    }

    @Test
    void aSplitThatFailsHalfWayDeliversNothing() {
        people.commit(people.table()
                .newAppend()
                .appendFile(people.write("n", 1, 2, 3))
                .appendFile(people.write("n", 4)));
        List<MockFlowFile> splits = list.set("target-split-size", "1 MB").run().output();
        people.table().io().deleteFile(people.fileOf(4).location());

        fetch.set("max-rows-per-flowfile", 1).enqueue(splits).run();

        assertThat(fetch.to("success")).isEmpty();
        assertThat(fetch.failure().get("iceberg.read.error"))
                .contains(people.fileOf(4).location());
        assertThat(fetch.to("failure").getFirst().getContent())
                .isEqualTo(splits.getFirst().getContent());
    }

    @Test
    void aTransientErrorSendsTheSplitToRetry() throws Exception {
        people.append(1);
        List<MockFlowFile> splits = list.run().output();
        String address;
        try (RestCatalogServer server = new RestCatalogServer(warehouse.catalog())) {
            address = server.uri().toString();
        }
        fetch.service("catalog-service", new IcebergRestCatalogService(), Map.of("catalog-uri", address))
                .set("retry.max-retries", 0);

        fetch.enqueue(splits).run();

        assertThat(fetch.output("retry")).singleElement().satisfies(split -> {
            assertThat(split.isPenalized()).isTrue();
            assertThat(split.getAttribute("iceberg.error.kind")).isEqualTo("transient");
        });
    }

    @Test
    void whatIsNoSplitGoesToFailure() {
        assertThat(fetch.enqueue(Map.of()).run().failure().get("iceberg.read.error"))
                .containsIgnoringCase("split");
    }

    @Test
    void withInputItListsTheTablesThatTheAttributesName() {
        people.append(1);
        new People(warehouse, "other").append(2);
        list.set("table-name", "${table}")
                .enqueue(Map.of("table", "t"))
                .enqueue(Map.of("table", "nope"))
                .enqueue(Map.of("table", "other"));

        list.runner().run();

        assertThat(Flow.attribute(list.to("original"), "table")).containsExactly("t", "other");
        assertThat(list.failure()).containsEntry("table", "nope");
        assertThat(list.state()).isEmpty();
        List<MockFlowFile> output = fetch.enqueue(list.to("success")).run().output();
        assertThat(Flow.ids(output)).containsExactly(1, 2);
        assertThat(Flow.attribute(output, "table")).containsExactly("t", "other");
    }

    @Test
    void withInputOnlyThePrimaryNodeFollows() {
        list.runner().setIsConfiguredForClustering(true);
        list.runner().setPrimaryNode(false);

        assertThat(list.set("read-mode", "new-rows")
                        .enqueue(Map.of())
                        .run()
                        .failure()
                        .get("iceberg.read.error"))
                .contains("Only the primary node");
    }

    @Test
    void aFailureThatLoopsBackToASourceIsAnotherTry() {
        people.append(1);
        List<MockFlowFile> failure =
                list.set("read-mode", "new-rows").set("columns", "nope").run().to("failure");
        list.set("columns", "id").enqueue(failure).runner().setNonLoopConnection(false);

        assertThat(Flow.ids(listAndFetch())).containsExactly(1);
        assertThat(list.to("original")).isEmpty();
        assertThat(list.state()).isNotEmpty();
    }

    @Test
    void anExpressionThatFailsSendsItsInputToFailure() {
        list.set("table-name", "${request:jsonPath('$.table')}").enqueue(Map.of("request", "{"));

        assertThat(list.run().failure()).containsKey("iceberg.read.error");
    }

    @Test
    void bothVerify() {
        people.append(1);

        assertThat(list.verify(Map.of()))
                .hasSize(4)
                .allMatch(result -> result.getOutcome() == ConfigVerificationResult.Outcome.SUCCESSFUL);
        assertThat(fetch.verify(list.run().output().getFirst().getAttributes()))
                .hasSize(3)
                .allMatch(result -> result.getOutcome() == ConfigVerificationResult.Outcome.SUCCESSFUL);
    }
}
