package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.demo.ClusterTour;
import org.apache.nifi.processors.iceberg.rig.demo.DemoCatalog;
import org.apache.nifi.processors.iceberg.rig.demo.DemoTables;
import org.apache.nifi.processors.iceberg.rig.demo.LocalDemoCatalog;
import org.apache.nifi.processors.iceberg.rig.server.NiFiCluster;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

class ClusterIT {
    private static NiFiCluster cluster;

    @TempDir
    Path folder;

    private Group group;

    @BeforeAll
    static void startCluster() {
        cluster = NiFiCluster.start(
                SharedNiFi.FOLDER.resolve("cluster"), NiFiSettings.withBundle().startingQuickly());
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @BeforeEach
    void createGroup(TestInfo test) {
        group = cluster.canvas().newGroup(test.getDisplayName());
    }

    @AfterEach
    void removeGroup() {
        group.close();
    }

    @Test
    void theDemoSpreadsATableOverBothNodes() {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (DemoCatalog catalog = new LocalDemoCatalog(folder)) {
            DemoTables.seed(catalog.catalog());
            ClusterTour.show(group, catalog, new PrintStream(printed, true, StandardCharsets.UTF_8));
        }

        assertThat(printed.toString(StandardCharsets.UTF_8).lines()).last().isEqualTo("120000 rows on 2 nodes");
    }

    @Test
    void sourcesEmitOnceAndOnThePrimaryNode() {
        Service catalog = Reading.hadoopCatalog(
                group, new NumberedTable(folder).append(1, 10).warehouse());
        List<Reading> sources = List.of(
                Reading.get(group, catalog, NumberedTable.NAME),
                Reading.query(group, catalog, NumberedTable.NAME, "SELECT * FROM numbers"),
                Reading.of(Reading.processor(group, "ListIcebergSplits", catalog, NumberedTable.NAME), "success"));
        Processor witness = group.processor("EmitFlowFile", Map.of()).runEvery("1 hour");
        Queue triggers = witness.queue("success");

        sources.forEach(source -> source.processor().start());
        sources.forEach(source ->
                source.await("output", () -> !source.output().flowFiles().isEmpty()));
        // Started last, and triggered on both nodes: so each node has had its turn at the sources too.
        witness.start();
        assertThat(triggers.await(2)).map(Delivery::node).doesNotHaveDuplicates();

        for (Reading source : sources) {
            source.processor().stop();
            assertThat(source.output().drain())
                    .map(Delivery::node)
                    .containsExactly(cluster.primary().address());
            assertThat(source.failures().drain()).isEmpty();
        }
    }

    @Test
    void theOtherNodeGoesOnFromTheCursorWhenThePrimaryIsKilled() {
        try (BusyTable table = new BusyTable(folder)) {
            Follower follower = new Follower(group, Reading.hadoopCatalog(group, table.warehouse()), table, "changes");
            Reading reading = follower.reading();
            reading.await("some commits", () -> reading.output().flowFiles().size() > 20);
            NiFiServer primary = cluster.primary();

            primary.kill();
            reading.await(
                    "output from the other node",
                    () -> reading.output().flowFiles().stream()
                            .anyMatch(flowFile -> !flowFile.node().equals(primary.address())));
            primary.restart();
            cluster.awaitConnected();
            table.stopWriting();

            assertThat(follower.requireEverything())
                    .as("duplicates: at most one FlowFile")
                    .isLessThanOrEqualTo(Follower.ROWS_IN_A_FLOWFILE);
        }
    }
}
