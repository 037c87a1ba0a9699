package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.service.IcebergRestCatalogService;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A catalog that shows each table as one snapshot without a parent, as Nessie does. */
class ForgottenHistoryTest {
    private Warehouse warehouse;
    private People people;
    private RestCatalogServer nessie;

    @BeforeEach
    void start(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
        nessie = new RestCatalogServer(warehouse.catalog());
        nessie.hideHistory();
    }

    @AfterEach
    void stop() {
        nessie.close();
    }

    private Flow flow(Class<? extends Processor> type) {
        return new Flow(type, new IcebergRestCatalogService(), Map.of("catalog-uri", nessie.uri()));
    }

    private static List<String> changes(List<MockFlowFile> output) {
        return Flow.rows(output).stream()
                .map(row -> row.path("_change_type").asText() + " "
                        + row.get("name").asText())
                .toList();
    }

    @Test
    void aMirrorFollowsAnyNumberOfCommitsAtATime() {
        Flow get = flow(GetIceberg.class).set("read-mode", "changes");
        Random random = new Random(1);
        Set<String> mirror = new HashSet<>();
        Set<Integer> ids = new TreeSet<>(Set.of(0));
        people.append(0);
        for (int round = 0; round < 25; round++) {
            for (int commit = random.nextInt(4); commit > 0; commit--) {
                int next = ids.size();
                switch (random.nextInt(3)) {
                    case 0 -> people.upsert(random.nextInt(next));
                    case 1 ->
                        people.table().rewriteManifests().clusterBy(file -> 0).commit();
                    default -> {
                        people.append(next);
                        ids.add(next);
                    }
                }
            }
            for (String change : changes(get.run().output())) {
                assertThat(
                                change.startsWith("INSERT")
                                        ? mirror.add(change.substring(7))
                                        : mirror.remove(change.substring(7)))
                        .as(change)
                        .isTrue();
            }
            assertThat(mirror)
                    .hasSameSizeAs(ids)
                    .isEqualTo(Flow.rows(flow(GetIceberg.class).run().output()).stream()
                            .map(row -> row.get("name").asText())
                            .collect(Collectors.toSet()));
        }
    }

    @Test
    void newRowsAreThoseThatAreThereNowAndWereNot() {
        people.append(1);
        Flow get = flow(GetIceberg.class).set("read-mode", "new-rows").run();
        people.append(2);
        people.compact(1, 2);
        people.append(3);

        assertThat(Flow.ids(get.run().output())).containsExactlyInAnyOrder(2, 3);
        people.append(4);
        assertThat(Flow.ids(get.run().output())).containsExactly(4);
    }

    private static long stateWritesOfOneRun(Flow flow) throws IOException {
        StateManager state = flow.runner().getStateManager();
        long before = state.getState(Scope.CLUSTER)
                .getStateVersion()
                .map(Long::parseLong)
                .orElse(0L);
        assertThat(flow.run().output()).hasSize(1);
        return Long.parseLong(state.getState(Scope.CLUSTER).getStateVersion().orElseThrow()) - before;
    }

    @Test
    void aStepThatACrashCouldChangeIsStoredBeforeItsFirstFlowFile() throws IOException {
        people.append(1);
        Flow forgetful = flow(GetIceberg.class).set("read-mode", "changes").run();
        Flow eachCommit =
                Flow.of(GetIceberg.class, warehouse).set("read-mode", "changes").run();
        Flow net = Flow.of(GetIceberg.class, warehouse)
                .set("read-mode", "changes")
                .set("changes-per", "run")
                .run();
        people.append(2);
        long plain = stateWritesOfOneRun(eachCommit);

        assertThat(stateWritesOfOneRun(Flow.of(GetIceberg.class, warehouse).set("read-mode", "changes")))
                .isEqualTo(plain + 1);
        assertThat(stateWritesOfOneRun(forgetful)).isEqualTo(plain + 1);
        people.append(3);
        assertThat(stateWritesOfOneRun(net)).isEqualTo(plain + 1);
    }

    @Test
    void aQueuedSplitOutlastsLaterCommits() {
        people.append(1, 2);
        Flow list = flow(ListIcebergSplits.class).set("read-mode", "changes").set("updates", "update");
        List<MockFlowFile> splits = new ArrayList<>(list.run().output());
        people.append(3);
        splits.addAll(list.run().output());
        people.upsert(1);
        people.append(4);
        splits.addAll(list.run().output());
        people.deleteAll();

        assertThat(changes(flow(FetchIcebergSplit.class).enqueue(splits).run().output()))
                .containsExactlyInAnyOrder("INSERT n1", "INSERT n2", "INSERT n3", "UPDATE new1", "INSERT n4");
        assertThat(splits.getFirst().getContent()).contains("\"version\":1");
        assertThat(splits.getLast().getContent()).contains("\"version\":2");
    }

    @Test
    void aSplitCannotNameAManifestListOutsideItsTable() throws IOException {
        people.append(1);
        Path list = Path.of(URI.create(people.table().currentSnapshot().manifestListLocation()));
        MockFlowFile split = flow(ListIcebergSplits.class).run().output().getFirst();
        people.append(2);
        Files.copy(list, list.getParent().resolveSibling(list.getFileName()));
        Flow fetch = flow(FetchIcebergSplit.class);
        fetch.runner().enqueue(split.getContent().replace("metadata/snap-", "metadata/../snap-"));

        assertThat(fetch.run().failure().get("iceberg.read.error")).contains("does not have");
    }

    @Test
    void itIsAGapOnceTheOldFilesAreGone() {
        long first = people.append(1);
        Flow get = flow(GetIceberg.class).set("read-mode", "changes").run();
        long second = people.rewrite(1, 2);
        people.append(3);
        people.expire(first, second);

        assertThat(get.run().failure().get("iceberg.read.error")).contains("history gap");
    }
}
