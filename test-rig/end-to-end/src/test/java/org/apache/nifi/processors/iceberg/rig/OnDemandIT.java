package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Processors with an incoming connection, whose sessions and lineage only the real NiFi can judge. */
@ExtendWith(SharedNiFi.class)
class OnDemandIT {
    private NumberedTable table;
    private Service catalog;

    @BeforeEach
    void createTable(Group group, @TempDir Path folder) {
        table = new NumberedTable(folder).append(25, 4);
        catalog = Reading.hadoopCatalog(group, table.warehouse());
    }

    private Processor onDemand(Group group, String type) {
        return Reading.processor(group, type, catalog, "${table}").runEvery("0 sec");
    }

    private static Queue request(Group group, Processor target) {
        Processor source =
                group.processor("EmitFlowFile", Map.of("table", NumberedTable.NAME, "sql.args.1.value", "90"));
        Queue queue = source.connect("success", target);
        source.runOnce();
        return queue;
    }

    @Test
    void aRetriedRequestDeliversItsGoodResultOnce(NiFiServer nifi, Group group) {
        Processor query = onDemand(group, "QueryIceberg")
                .set("good", "SELECT * FROM numbers WHERE id >= ?")
                .set("wrong", "SELECT nope FROM numbers")
                .terminate("original", "wrong");
        Map<String, Object> retries = Map.of(
                "retriedRelationships",
                List.of("failure"),
                "retryCount",
                2,
                "backoffMechanism",
                "YIELD_PROCESSOR",
                "maxBackoffPeriod",
                "10 millis",
                "penaltyDuration",
                "10 millis");
        nifi.canvas()
                .rest()
                .put(
                        "/processors/" + query.id(),
                        Map.of(
                                "revision",
                                query.describe().path("revision"),
                                "component",
                                Map.of("id", query.id(), "config", retries)));
        Queue good = query.queue("good");
        Queue failed = query.queue("failure");
        request(group, query);

        query.start();

        assertThat(failed.await(1).getFirst().attribute("QueryIceberg.query")).isEqualTo("wrong");
        assertThat(NumberedTable.lines(good.flowFiles()))
                .containsExactlyInAnyOrderElementsOf(table.expected().subList(90, 100));
        assertThat(good.flowFiles().getFirst().attributes())
                .containsEntry("table", NumberedTable.NAME)
                .containsEntry("fragment.count", "1");
    }

    @Test
    void aShortResultThatCannotBeWrittenFailsItsRequestAndLeavesNoFlowFile(Group group) {
        Processor query = onDemand(group, "QueryIceberg")
                .set("output-format", "record-writer")
                .set(
                        "record-writer",
                        group.service("JsonRecordSetWriter", Map.of()).enable().id())
                .set("temporal-values", "nifi")
                .set("rows", "SELECT DATE '0001-01-01' - 900 AS d FROM numbers WHERE id = ?")
                .terminate("original");
        Queue rows = query.queue("rows");
        Queue failed = query.queue("failure");
        request(group, query);

        query.start();

        assertThat(failed.await(1).getFirst().attribute("iceberg.query.error")).contains("iso-text");
        assertThat(rows.flowFiles()).isEmpty();
    }

    @Test
    void aStopPutsTheRequestBackAndLeavesItsResultIncomplete(Group group) {
        Processor query = onDemand(group, "QueryIceberg")
                .set("rows", "SELECT * FROM numbers")
                .set("max-rows-per-flowfile", "10")
                .terminate("original", "failure");
        Queue rows = query.queue("rows").backPressure(2);
        Queue requests = request(group, query);

        query.start();
        rows.await(2);
        query.stop();

        Await.until("the request to be back", () -> requests.flowFiles().size() == 1);
        assertThat(rows.flowFiles())
                .hasSize(2)
                .allSatisfy(flowFile -> assertThat(flowFile.attributes()).doesNotContainKey("fragment.count"));
    }

    @Test
    void aRequestedTableIsListedAndFetched(Group group) {
        Processor list = onDemand(group, "ListIcebergSplits")
                .set("target-split-size", "1 B")
                .terminate("failure");
        Processor fetch = group.processor(
                        "FetchIcebergSplit", Map.of("catalog-service", catalog.id(), "output-format", "json-lines"))
                .terminate("original", "retry", "failure");
        list.connect("success", fetch);
        Queue rows = fetch.queue("success");
        Queue done = list.queue("original");
        request(group, list);

        list.start();
        fetch.start();

        assertThat(NumberedTable.lines(rows.await(25))).containsExactlyInAnyOrderElementsOf(table.expected());
        assertThat(done.await(1)).hasSize(1);
    }
}
