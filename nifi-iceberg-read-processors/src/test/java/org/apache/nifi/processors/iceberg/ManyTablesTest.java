package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.service.IcebergRestCatalogService;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Table Pattern, on a REST catalog that can rename. */
@Timeout(120)
class ManyTablesTest {
    private StoredWarehouse stored;
    private RestCatalogServer server;
    private FaultProxy proxy;
    private Flow flow;

    @BeforeEach
    void start(@TempDir Path folder) {
        stored = new StoredWarehouse(
                folder,
                "file://" + folder,
                (location, content) ->
                        Uncheck.run(() -> FileUtils.writeByteArrayToFile(new File(URI.create(location)), content)));
        server = new RestCatalogServer(stored.catalog());
        proxy = new FaultProxy(URI.create(server.uri()).getPort());
        flow = following(GetIceberg.class);
    }

    @AfterEach
    void stop() {
        proxy.close();
        server.close();
        stored.close();
    }

    private Flow following(Class<? extends Processor> type) {
        Flow made = new Flow(type, new IcebergRestCatalogService(), Map.of("catalog-uri", proxy.uri()));
        made.runner().removeProperty("table-name");
        return made.set("table-pattern", "t_.*").set("read-mode", "changes").set("retry.max-retries", 0);
    }

    private static TableIdentifier id(String name) {
        return TableIdentifier.of("db", name);
    }

    private People create(String name, int... ids) {
        People people = new People(stored.catalog().createTable(id(name), People.SCHEMA));
        people.append(ids);
        return people;
    }

    private static Map<String, List<Integer>> byTable(List<MockFlowFile> output) {
        return output.stream()
                .collect(Collectors.groupingBy(
                        flowFile -> flowFile.getAttribute("iceberg.table.name"),
                        Collectors.collectingAndThen(Collectors.toList(), Flow::ids)));
    }

    private Map<String, List<Integer>> run() {
        return byTable(flow.run().output());
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot", "snapshot-on-change", "new-rows", "changes"})
    void everyModeReadsTheTablesThatMatch(String mode) {
        People first = create("t_a", 1);
        create("T_B", 2);
        create("other", 3);
        stored.catalog()
                .buildView(id("t_view"))
                .withSchema(People.SCHEMA)
                .withDefaultNamespace(Namespace.of("db"))
                .withQuery("spark", "SELECT 1")
                .create();
        flow.set("read-mode", mode).set("catalog-namespace", "DB");

        assertThat(run()).isEqualTo(Map.of("t_a", List.of(1), "T_B", List.of(2)));
        assertThat(Flow.attribute(flow.output(), "fragment.identifier")).doesNotHaveDuplicates();
        first.append(4);
        Map<String, List<Integer>> second = run();

        assertThat(second.get("t_a"))
                .containsExactlyInAnyOrderElementsOf(mode.startsWith("snapshot") ? List.of(1, 4) : List.of(4));
        assertThat(second.containsKey("T_B")).isEqualTo(mode.equals("snapshot"));
    }

    @Test
    void aNewTableIsReadFromItsStartAndARenamedOneGoesOn() {
        create("t_a", 1);
        create("t_b", 2);
        assertThat(byTable(flow.set("start-from", "latest").run().output())).isEmpty();

        create("t_new", 3);
        stored.catalog().renameTable(id("t_a"), id("t_z"));
        stored.catalog().renameTable(id("t_b"), id("t_a"));
        new People(stored.catalog().loadTable(id("t_z"))).append(4);
        new People(stored.catalog().loadTable(id("t_a"))).append(5);

        assertThat(run()).isEqualTo(Map.of("t_new", List.of(3), "t_z", List.of(4), "t_a", List.of(5)));
        assertThat(run()).isEmpty();
    }

    @Test
    void aDroppedTableIsReportedOnceAndAnOutageDropsNone() {
        create("t_a", 1);
        create("t_b", 2);
        run();
        proxy.inject(request -> request.line().contains("/tables ")
                ? new Fault.Answer(200, List.of(), "{\"identifiers\": []}")
                : Fault.NONE);
        assertThat(run()).isEmpty();
        proxy.injectNext();
        assertThat(run()).isEmpty();

        stored.catalog().dropTable(id("t_a"), false);

        assertThat(flow.run().failure())
                .containsAllEntriesOf(Map.of("iceberg.table.name", "t_a", "iceberg.table.dropped", "true"));
        assertThat(run()).isEmpty();
        assertThat(flow.state()).containsKey("table.db.t_b").doesNotContainKey("table.db.t_a");
    }

    @Test
    void oneTablesGapHoldsNoOtherAndOneIsReloadedAlone() {
        create("t_a", 1);
        People second = create("t_b", 2);
        run();
        stored.catalog().dropTable(id("t_a"), false);
        create("t_a", 7);
        second.append(3);

        assertThat(byTable(flow.run().to("success"))).isEqualTo(Map.of("t_b", List.of(3)));
        assertThat(flow.failure().get("iceberg.read.error")).contains("recreated");

        flow.set("reload-tables", "T_A");
        assertThat(run()).isEqualTo(Map.of("t_a", List.of(7)));
        assertThat(Flow.attribute(flow.output(), "iceberg.history.gap")).containsExactly("reload");
        assertThat(run()).isEmpty();
        flow.set("reload-tables", "t_a, db.t_b:again");
        assertThat(run()).containsOnlyKeys("t_b");
    }

    @Test
    void aLargeFirstLoadTakesTurns() {
        People large = create("t_a", 0);
        large.appendRange(1, 40);
        create("t_b", 99);
        flow.set("max-rows-per-flowfile", 1)
                .set("output-format", "record-writer")
                .service(
                        "record-writer",
                        new JsonRecordSetWriter() {
                            @Override
                            public RecordSetWriter createWriter(
                                    ComponentLog logger,
                                    RecordSchema schema,
                                    OutputStream out,
                                    Map<String, String> variables)
                                    throws SchemaNotFoundException, IOException {
                                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                                return super.createWriter(logger, schema, out, variables);
                            }
                        },
                        Map.of());

        List<String> tables = Flow.attribute(flow.run().output(), "iceberg.table.name");

        assertThat(tables).hasSize(41).endsWith("t_a").containsOnlyOnce("t_b");
        assertThat(flow.output().stream().map(MockFlowFile::getContent)).doesNotHaveDuplicates();
    }

    @Test
    void aSingleTablesCursorGoesOnUnderAPattern() {
        People people = create("t_a", 1);
        flow.runner().removeProperty("table-pattern");
        flow.set("table-name", "t_a").run();
        people.append(2);
        flow.runner().removeProperty("table-name");
        flow.set("table-pattern", "t_.*");

        assertThat(run()).isEqualTo(Map.of("t_a", List.of(2)));
        assertThat(flow.state()).containsOnlyKeys("tables.version", "tables.started", "table.db.t_a");
        assertThat(flow.state().get("table.db.t_a")).startsWith("0 commits, 0 s behind [");
    }

    @Test
    void anIdlePollAsksOnceForEachTableAndIsToldThatNothingHasChanged() {
        People people = create("t_a", 1);
        create("t_b", 2);
        flow.runner().run(1, false, true);
        proxy.injectNext();

        flow.runner().run(1, false, false);

        assertThat(proxy.requests())
                .hasSize(3)
                .filteredOn(request -> request.header("If-None-Match").isPresent())
                .hasSize(2);
        people.append(3);
        flow.runner().run(1, true, false);
        assertThat(byTable(flow.output())).isEqualTo(Map.of("t_a", List.of(1, 3), "t_b", List.of(2)));
    }

    @Test
    void twoThousandCursorsFitAndAFullStateRefusesOnlyNewTables() throws IOException {
        People people = create("t_a", 1);
        flow.set("filter", "id > 0").set("updates", "update").run();
        Map<String, String> state = new HashMap<>(flow.state());
        String cursor = state.get("table.db.t_a")
                .replace(people.table().uuid().toString(), UUID.randomUUID().toString());
        IntConsumer fill = count -> {
            IntStream.range(0, count)
                    .forEach(number -> state.put("table.another_namespace.a_table_with_a_long_name_" + number, cursor));
            Uncheck.run(() -> flow.runner().getStateManager().setState(state, Scope.CLUSTER));
        };
        create("t_b", 2);
        fill.accept(2000);
        assertThat(run()).containsOnlyKeys("t_b");

        fill.accept(3000);
        people.append(3);

        assertThat(byTable(flow.run().to("success"))).containsOnlyKeys("t_a");
        assertThat(flow.failure().get("iceberg.read.error")).contains("state is full", "3,001 tables");
    }

    @Test
    void splitsHaveAnOrderGroupForEachTable() {
        create("t_a", 1);
        create("t_b", 2);

        List<MockFlowFile> splits = following(ListIcebergSplits.class).run().output();

        assertThat(Flow.attribute(splits, "iceberg.order.group")).hasSize(2).doesNotHaveDuplicates();
        assertThat(byTable(new Flow(
                                FetchIcebergSplit.class,
                                new IcebergRestCatalogService(),
                                Map.of("catalog-uri", server.uri()))
                        .enqueue(splits)
                        .run()
                        .output()))
                .isEqualTo(Map.of("t_a", List.of(1), "t_b", List.of(2)));
    }

    @Test
    void anInputAsksForAPollOfTheTableThatItNames() {
        People people = create("t_a", 1);
        create("t_b", 2);
        Flow list = following(ListIcebergSplits.class);
        list.runner().removeProperty("table-pattern");
        list.set("table-name", "${table}")
                .enqueue(Map.of("table", "t_a"))
                .enqueue(Map.of("table", "t_b"))
                .enqueue(Map.of("table", "t_a"));

        assertThat(Flow.attribute(list.run().output(), "iceberg.table.name")).containsExactly("t_a", "t_b");
        assertThat(list.to("original")).hasSize(3);
        long next = people.append(3);
        assertThat(Flow.attribute(list.enqueue(Map.of("table", "t_a")).run().output(), "iceberg.snapshot.id"))
                .containsExactly(Long.toString(next));
    }

    @Test
    void verifySaysWhichTablesAreBehind() {
        People people = create("t_a", 1);
        create("t_b", 2);
        run();
        people.append(3);
        people.append(4);
        create("t_c", 5);

        assertThat(flow.verify(Map.of()).getLast().getExplanation())
                .startsWith("Of 3 tables, 1 are up to date and 1 have no cursor yet. db.t_a is 2 commits, ");
    }

    @Test
    void aHadoopWarehousesOtherFoldersAndFilesArePassedOver(@TempDir Path folder) throws IOException {
        Warehouse warehouse = new Warehouse(folder);
        new People(warehouse, "t_a").append(1);
        Files.createDirectories(folder.resolve("db/t_nested/deeper"));
        Files.writeString(folder.resolve("db/t_notes.txt"), "no table");
        flow = Flow.of(GetIceberg.class, warehouse).set("table-pattern", "t_.*");
        flow.runner().assertNotValid();
        flow.runner().removeProperty("table-name");

        assertThat(run()).isEqualTo(Map.of("t_a", List.of(1)));
    }
}
