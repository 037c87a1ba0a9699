package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processors.iceberg.GetIceberg;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Stores.Resolver.class)
class StartAndStopCyclesTest {
    private static final int CYCLES = 200;
    private static final int WARM_UP_CYCLES = 25;

    /** A leak of one of these in each cycle is far above the slack that the checks allow. */
    private record Usage(long threads, long descriptors, long classes) {
        static Usage now(UnixOperatingSystemMXBean system) {
            return new Usage(
                    ManagementFactory.getThreadMXBean().getThreadCount(),
                    system.getOpenFileDescriptorCount(),
                    ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
        }
    }

    @Test
    void threadsSocketsAndClassesStayLevel(Stores stores) {
        assumeTrue(
                ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean,
                "Sockets cannot be counted here");
        UnixOperatingSystemMXBean system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Stores.Lake<MinioServer> lake = stores.s3();
        lake.warehouse().createNumbers(TableIdentifier.of("cycles", "t"), 2, 10);
        try (RestCatalogServer server = new RestCatalogServer(lake.warehouse().catalog())) {
            server.requireTokens(new TokenIssuer("nifi", "secret", Duration.ofHours(1)));
            server.configureTables(lake.server().address());
            Map<String, String> credentials = lake.server().temporaryCredentials();
            server.vend(RestCatalogServer.Delivery.REFRESH_ENDPOINT, "s3://", () -> credentials);
            Services services = new Services(GetIceberg.class);
            ControllerService catalog = services.enable(
                    new IcebergRestCatalogService(),
                    Map.of(
                            "catalog-uri",
                            server.uri(),
                            "authentication",
                            "client-credentials",
                            "client-id",
                            "nifi",
                            "client-secret",
                            "secret"));
            TestRunner runner = services.runner();
            Map.of(
                            "catalog-service",
                            catalog.getIdentifier(),
                            "catalog-namespace",
                            "cycles",
                            "table-name",
                            "t",
                            "output-format",
                            "json-lines")
                    .forEach(runner::setProperty);

            cycle(runner, WARM_UP_CYCLES);
            Usage before = Usage.now(system);
            cycle(runner, CYCLES);
            Usage after = Usage.now(system);

            assertThat(server.requests())
                    .filteredOn(request -> request.path().equals("/v1/config"))
                    .hasSize(WARM_UP_CYCLES + CYCLES);
            assertThat(after.threads()).as("threads").isLessThan(before.threads() + 20);
            assertThat(after.descriptors()).as("sockets and files").isLessThan(before.descriptors() + 20);
            assertThat(after.classes()).as("classes").isLessThan(before.classes() + CYCLES);
        }
    }

    private static void cycle(TestRunner runner, int count) {
        for (int cycle = 0; cycle < count; cycle++) {
            runner.clearTransferState();
            runner.run();
            runner.assertAllFlowFilesTransferred("success", 1);
            runner.getFlowFilesForRelationship("success").getFirst().assertAttributeEquals("record.count", "20");
        }
    }
}
