package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.nifi.processors.iceberg.fixtures.storage.Programs;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.demo.DemoCatalog;
import org.apache.nifi.processors.iceberg.rig.demo.DemoTables;
import org.apache.nifi.processors.iceberg.rig.demo.EnrichmentTour;
import org.apache.nifi.processors.iceberg.rig.demo.LocalDemoCatalog;
import org.apache.nifi.processors.iceberg.rig.demo.S3DemoCatalog;
import org.apache.nifi.processors.iceberg.rig.demo.Tour;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.StandardProcessors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedNiFi.class)
class DemoIT {
    @Test
    void readsQueriesAndFollows(Group group, @TempDir Path folder) {
        assertTour(group, new LocalDemoCatalog(folder), folder + "/demo/airlines");
    }

    @Test
    void doesTheSameWithTokensAndVendedCredentials(Group group, @TempDir Path folder) {
        assumeTrue(Programs.MINIO.isExpected(), Programs.MINIO.notice());
        assertTour(group, new S3DemoCatalog(folder), "RECEIVE from s3://warehouse/demo/airlines");
    }

    @Test
    void enrichesInBothWays(NiFiServer nifi, Group group, @TempDir Path folder) throws IOException {
        StandardProcessors.install(nifi, folder);
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (DemoCatalog catalog = new LocalDemoCatalog(folder.resolve("warehouse"))) {
            DemoTables.seed(catalog.catalog());
            EnrichmentTour.show(group, catalog, new PrintStream(printed, true, StandardCharsets.UTF_8));
        }

        assertThat(List.of(printed.toString(StandardCharsets.UTF_8).split("\n== "))
                        .subList(1, 3))
                .allSatisfy(section -> assertThat(section)
                        .contains(
                                "{\"flight\":100,\"carrier_code\":\"AA\",\"name\":\"American Airlines\"}",
                                "{\"flight\":9,\"carrier_code\":\"ZZ\",\"name\":null}"));
    }

    private static void assertTour(Group group, DemoCatalog catalog, String provenance) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (catalog) {
            Tour.show(
                    group,
                    catalog,
                    DemoTables.seed(catalog.catalog()),
                    new PrintStream(printed, true, StandardCharsets.UTF_8));
        }

        List<String> sections = List.of(printed.toString(StandardCharsets.UTF_8).split("\n== "));
        assertThat(sections.get(1))
                .contains("demo.airlines", provenance + "\n", "record.count = 3\n", "mime.type = application/json\n")
                .contains("{\"carrier_code\":\"AA\",\"name\":\"American Airlines\"}");
        assertThat(sections.get(2))
                .contains("-> delayed\n")
                .containsPattern("iceberg.pushdown.filter = .*dep_delay.*45");
        assertThat(sections.get(3))
                .contains(
                        "-> march\n",
                        "iceberg.scan.skipped.data.manifests = 11\n",
                        "iceberg.scan.result.data.files = 1\n");
        assertThat(String.join("", sections.subList(5, sections.size())))
                .containsSubsequence("\"A1\",\"_change_type\":\"DELETE\"", "\"B7\",\"_change_type\":\"INSERT\"")
                .contains("\"C3\",\"_change_type\":\"INSERT\"")
                .doesNotContain("DL 200");
    }
}
