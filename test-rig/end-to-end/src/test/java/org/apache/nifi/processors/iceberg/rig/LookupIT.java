package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.ImportedFlow;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.canvas.VerificationStep;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.Folders;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.StandardProcessors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** NiFi's own LookupRecord and LookupAttribute with the bundle's services, and the enrichment flows of the manual. */
@ExtendWith(SharedNiFi.class)
class LookupIT {
    private static final int KEYS = 20;
    private static final Schema SCHEMA = new Schema(
            List.of(
                    Types.NestedField.required(1, "id", Types.LongType.get()),
                    Types.NestedField.optional(2, "version", Types.IntegerType.get())),
            Set.of(1));
    private static final String RECORDS =
            IntStream.range(0, KEYS).mapToObj("{\"id\":\"%d\"}\n"::formatted).collect(Collectors.joining());

    private Table table;
    private RestCatalogServer catalog;

    @BeforeEach
    void serveATable(NiFiServer nifi, @TempDir Path folder) throws IOException {
        StandardProcessors.install(nifi, folder);
        Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
        table = warehouse.create("people", SCHEMA);
        commit(0);
        catalog = new RestCatalogServer(warehouse.catalog());
    }

    @AfterEach
    void stopServing() {
        catalog.close();
    }

    /** Each version replaces every row, but deletes the one whose key is its own number. */
    private void commit(int version) {
        TableWriter writer = new TableWriter(table);
        Schema key = SCHEMA.select("id");
        RowDelta delta = table.newRowDelta()
                .addDeletes(writer.equalityDeletes(
                        key,
                        null,
                        LongStream.range(0, KEYS)
                                .mapToObj(id -> TableWriter.record(key.asStruct(), id))
                                .toList()));
        writer.write(LongStream.range(0, KEYS)
                        .filter(id -> id != version)
                        .mapToObj(id -> writer.row(id, version))
                        .toList())
                .forEach(delta::addRows);
        delta.commit();
    }

    private ImportedFlow load(NiFiServer nifi, String name) throws IOException {
        return new ImportedFlow(
                nifi.canvas(),
                Artifacts.flow(name),
                Map.of(
                        "catalog.uri",
                        catalog.uri(),
                        "namespace",
                        Warehouse.NAMESPACE,
                        "table",
                        "people",
                        "refresh.interval",
                        "300 millis"));
    }

    private static Processor feed(ImportedFlow flow, String processor, String period) {
        Processor source = flow.group()
                .processor(
                        "GenerateFlowFile", Map.of("generate-ff-custom-text", RECORDS, "sent", "${now():toNumber()}"))
                .runEvery(period);
        source.connect("success", flow.processor(processor));
        return source;
    }

    @Test
    void everyAnswerIsThatOfARecentSnapshot(NiFiServer nifi) throws IOException {
        // The interval, and what a refresh may take on a busy machine.
        long allowedMillis = 300 + 3000;
        NavigableMap<Long, Integer> committed = new TreeMap<>(Map.of(0L, 0));
        try (ImportedFlow flow = load(nifi, "enrich-with-a-lookup")) {
            Processor source = feed(flow, "LookupRecord", "1 hour");
            flow.start();
            flow.queue("enriched").await(1);
            // Only now, since NiFi lists no more than a hundred FlowFiles of a queue.
            source.stop().runEvery("300 millis").start();
            for (int version = 1; version <= 12; version++) {
                commit(version);
                committed.put(System.currentTimeMillis(), version);
                Await.pause(Duration.ofMillis(400));
            }
            Await.pause(Duration.ofMillis(allowedMillis));
            source.stop();

            Set<Integer> seen = new HashSet<>();
            for (Delivery flowFile : flow.queue("enriched").flowFiles()) {
                int oldest = committed
                        .floorEntry(Long.parseLong(flowFile.attribute("sent")) - allowedMillis)
                        .getValue();
                assertThat(flowFile.jsonRows()).hasSize(KEYS);
                for (JsonNode row : flowFile.jsonRows()) {
                    int id = row.get("id").asInt();
                    int version = row.hasNonNull("version") ? row.get("version").asInt() : id;
                    assertThat(version).as("the version of %s", row).isBetween(oldest, 12);
                    assertThat(row.hasNonNull("version")).isEqualTo(version != id);
                    seen.add(version);
                }
            }
            assertThat(seen).contains(0, 12).hasSizeGreaterThan(4);
            assertThat(flow.queue("failures").size()).isZero();
        }
    }

    @Test
    void theJoinFlowEnriches(NiFiServer nifi) throws IOException {
        try (ImportedFlow flow = load(nifi, "enrich-with-a-join")) {
            feed(flow, "QueryIceberg", "1 hour");
            flow.start();

            assertThat(flow.queue("enriched").await(1).getFirst().jsonRows())
                    .hasSize(KEYS)
                    .allSatisfy(row -> assertThat(row.get("version").isNull())
                            .isEqualTo(row.get("id").asInt() == 0));
        }
    }

    @Test
    void anAttributeIsLookedUpUntilTheCopyIsTooStale(Group group) {
        Service rest = group.service("IcebergRestCatalogService", Map.of("catalog-uri", catalog.uri()))
                .enable();
        Service values = group.service(
                "IcebergAttributeLookupService",
                Map.of(
                        "catalog-service",
                        rest.id(),
                        "table-name",
                        "db.people",
                        "value-column",
                        "version",
                        "refresh-interval",
                        "300 millis",
                        "max-staleness",
                        "3 sec"));
        assertThat(values.verify())
                .extracting(VerificationStep::explanation)
                .contains(
                        "Loaded 19 rows of snapshot " + table.currentSnapshot().snapshotId(), "No key has two rows");
        values.enable();
        Processor lookup = group.processor("LookupAttribute", Map.of("lookup-service", values.id(), "version", "${id}"))
                .terminate("unmatched");
        Processor source = group.processor("EmitFlowFile", Map.of("id", "7")).runEvery("300 millis");
        source.connect("success", lookup);
        Queue matched = lookup.queue("matched");
        Queue failures = lookup.queue("failure");
        lookup.start();
        source.start();
        assertThat(matched.await(1).getFirst().attribute("version")).isEqualTo("0");

        Folders.fresh(Path.of(table.location().replaceFirst("^file:", "")));

        Await.until(
                "a bulletin",
                () -> values.bulletins().stream().anyMatch(text -> text.contains("Cannot refresh db.people")));
        failures.await(1);
        Await.until("the cause", () -> lookup.bulletins().stream().anyMatch(text -> text.contains("Max Staleness")));
    }
}
