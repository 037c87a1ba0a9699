package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NarFiles;
import org.apache.nifi.processors.iceberg.rig.server.NarId;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;
import org.apache.nifi.services.iceberg.IcebergCatalogProperty;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.apache.nifi.services.iceberg.IcebergCatalogType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/**
 * The bundle's one NAR, dropped into a running NiFi whose API NAR plays a vendor's: another version number, more enum
 * constants, a catalog service of its own, and a parent whose Jackson and Commons libraries shadow the bundle's.
 */
class VendorNiFiIT extends InstalledBundleContract {
    private static NiFiServer nifi;

    private Group group;

    static Path vendorNar(Path folder) {
        return NarFiles.pack(
                folder,
                new NarId("nifi-iceberg-services-api-nar", "2.6.0.4.3.4.0-234"),
                new NarId("nifi-standard-shared-nar", Artifacts.nifiVersion()),
                IcebergCatalogService.class,
                IcebergCatalogType.class,
                IcebergCatalogProperty.class,
                VendorCatalogService.class);
    }

    @BeforeAll
    static void startNiFi(@TempDir Path folder) {

        nifi = NiFiServer.start(
                SharedNiFi.FOLDER.resolve("vendor"),
                NiFiSettings.bare().withNars(vendorNar(folder)).startingQuickly());
        nifi.drop(Artifacts.readNar());
        nifi.canvas().awaitType("GetIceberg", Artifacts.version());
    }

    @AfterAll
    static void stopNiFi() {
        nifi.close();
    }

    @BeforeEach
    void createGroup(TestInfo test) {
        group = nifi.canvas().newGroup(test.getDisplayName());
    }

    @AfterEach
    void removeGroup() {
        group.close();
    }

    @Override
    Group group() {
        return group;
    }

    @Override
    Service hadoopCatalog(Warehouse warehouse) {
        return vendorService(Map.of("type", "HADOOP", "warehouse", warehouse.location()));
    }

    @Test
    void readsARestCatalogWithTheTokensOfNiFisProvider() {
        try (RestCatalogServer server =
                new RestCatalogServer(mixed().warehouse().catalog())) {
            TokenIssuer issuer = new TokenIssuer("nifi", "its-secret", Duration.ofHours(1));
            server.requireTokens(issuer);
            Service provider = group.service(
                            "StandardOauth2AccessTokenProvider",
                            Map.of(
                                    "authorization-server-url", server.tokenEndpoint(),
                                    "grant-type", "client_credentials",
                                    "client-id", "nifi",
                                    "client-secret", "its-secret"))
                    .enable();
            Service catalog =
                    vendorService(Map.of("type", "REST", "address", server.uri(), "token-provider", provider.id()));

            List<Delivery> output =
                    Reading.get(group, catalog, NumberedTable.NAME).runOnce();

            assertThat(NumberedTable.lines(output)).containsExactlyInAnyOrderElementsOf(mixed().expected());
            assertThat(issuer.issued()).hasSize(1);
            assertThat(server.requests())
                    .filteredOn(request -> request.path().endsWith("/tables/" + NumberedTable.NAME))
                    .isNotEmpty()
                    .allSatisfy(request -> assertThat(request.headers().get("X-Iceberg-Access-Delegation"))
                            .contains("vended-credentials"));
        }
    }

    @Test
    void namesACatalogTypeThatOnlyTheVendorKnows() {
        Reading get = Reading.get(group, vendorService(Map.of("type", "JDBC")), NumberedTable.NAME);

        get.processor().runOnce();

        assertThat(get.failures().drain())
                .singleElement()
                .satisfies(failure ->
                        assertThat(failure.attribute("iceberg.read.error")).contains("JDBC"));
    }

    @Test
    void theBundlesOwnServicesWorkBesideTheVendors() {
        Reading get = Reading.get(group, Reading.hadoopCatalog(group, mixed().warehouse()), NumberedTable.NAME);

        assertThat(NumberedTable.lines(get.runOnce())).containsExactlyInAnyOrderElementsOf(mixed().expected());
    }

    private Service vendorService(Map<String, String> properties) {
        return group.service("VendorCatalogService", properties).enable();
    }
}
