package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.FreePorts;
import org.apache.nifi.processors.iceberg.fixtures.storage.LoopbackCertificate;
import org.apache.nifi.processors.iceberg.fixtures.storage.SimulatedCloud;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Entra ID, OneLake, GCS and BigLake, as {@link SimulatedCloud} plays them. */
class AzureAndGoogleTest {
    private static final String ONELAKE = "abfss://workspace@onelake.dfs.fabric.microsoft.com";

    @TempDir
    private static Path folder;

    private static LoopbackCertificate certificate;

    private final Services services = new Services();
    private SimulatedCloud cloud;
    private StoredWarehouse warehouse;
    private RestCatalogServer server;

    @BeforeAll
    static void makeCertificate() {
        certificate = LoopbackCertificate.in(folder);
    }

    private void start(String root) {
        cloud = new SimulatedCloud(root, certificate);
        warehouse = new StoredWarehouse(folder, cloud);
        warehouse.createNumbers(Stores.NUMBERS, Stores.FILES, Stores.ROWS_PER_FILE);
        warehouse.publishAsHadoopTable(Stores.NUMBERS);
        server = new RestCatalogServer(warehouse.catalog());
    }

    @AfterEach
    void stop() {
        server.close();
        warehouse.close();
        cloud.close();
    }

    private Map<String, String> reachingTheCloud(String... properties) {
        return Services.with(
                Map.of(
                        "storage-ssl-context-service",
                        services.enable(new RestCatalogTest.Certificates(certificate.context()), Map.of())
                                .getIdentifier(),
                        "adls.connection-string.onelake",
                        cloud.endpoint(),
                        "gcs.service.host",
                        cloud.endpoint()),
                properties);
    }

    private OpenCatalog rest(Map<String, String> overrides, String... properties) {
        return IcebergCatalogFactory.open(
                services.enable(
                        new IcebergRestCatalogService(),
                        Services.with(reachingTheCloud(properties), "catalog-uri", server.uri())),
                overrides);
    }

    private OpenCatalog entra(Map<String, String> overrides, String kind, String property, String value) {
        return rest(
                overrides,
                "authentication",
                "azure",
                "azure-credentials",
                kind,
                "azure-tenant-id",
                "tenant",
                "azure-client-id",
                "application",
                "azure-authority-host",
                cloud.endpoint() + "/",
                property,
                value);
    }

    private void assertOutlastsItsToken(OpenCatalog opened) {
        try (OpenCatalog catalog = opened) {
            Stores.assertEveryRowOnce(catalog.load(TableIdentifier.of("DB", "Numbers")), id -> {
                if (id == 0) {
                    cloud.revokeAll();
                }
            });
        }
    }

    @Test
    void aServicePrincipalSignsInToOneLakesCatalogAndStorageWithOneToken() {
        start(ONELAKE);

        assertOutlastsItsToken(entra(Map.of(), "service-principal", "azure-client-secret", "its-secret"));

        assertThat(cloud.tokenRequests()).hasSize(2).allSatisfy(request -> {
            assertThat(request)
                    .containsAllEntriesOf(Map.of(
                            "path",
                            "/tenant/oauth2/v2.0/token",
                            "grant_type",
                            "client_credentials",
                            "client_id",
                            "application",
                            "client_secret",
                            "its-secret"));
            assertThat(request.get("scope")).contains("https://storage.azure.com/.default");
        });
        assertThat(server.requests())
                .allSatisfy(request ->
                        assertThat(request.headers().get("Authorization")).startsWith("Bearer token-"));
        assertThat(Stores.assertFails(
                        ErrorKind.CONFIGURATION,
                        "Microsoft Entra ID refused the request: AADSTS7000215",
                        () -> entra(Map.of(), "service-principal", "azure-client-secret", "wrong-secret")))
                .doesNotContain("wrong-secret");
    }

    @Test
    void aWorkloadIdentityReadsItsFileForEachToken() throws IOException {
        start(ONELAKE);
        Path file = Files.writeString(folder.resolve("federated"), "first-assertion\n");
        OpenCatalog catalog = entra(Map.of(), "workload-identity", "azure-federated-token-file", file.toString());
        Files.writeString(file, "second-assertion");

        assertOutlastsItsToken(catalog);

        assertThat(cloud.tokenRequests())
                .map(request -> request.get("client_assertion"))
                .containsExactly("first-assertion", "second-assertion");
    }

    @Test
    void aTokenProviderIsToldToRefresh() {
        start(ONELAKE);
        String provider = services.enable(new RestCatalogTest.Provider(cloud::issue), Map.of())
                .getIdentifier();

        assertOutlastsItsToken(rest(Map.of(), "azure-credentials", "token-provider", "azure-token-provider", provider));
    }

    @Test
    void oneLakeVendsForAUrlAndNamesTheExpiryItsOwnWay() throws InterruptedException {
        start(ONELAKE);
        AtomicInteger vended = new AtomicInteger();
        server.vend(
                RestCatalogServer.Delivery.STORAGE_CREDENTIALS,
                "https://onelake.dfs.fabric.microsoft.com/workspace/db/numbers",
                () -> Map.of(
                        "adls.sas-token.onelake.dfs.fabric.microsoft.com",
                        "sp=r&sig=" + cloud.issue(),
                        "expiration-time",
                        Long.toString(
                                System.currentTimeMillis() + (vended.incrementAndGet() == 1 ? 1500 : 3_600_000))));

        try (OpenCatalog catalog = rest(Map.of())) {
            Table table = catalog.load(Stores.NUMBERS);
            Thread.sleep(1500);
            Stores.assertEveryRowOnce(table);
        }

        assertThat(vended).as("renewed before any refusal").hasValue(2);
    }

    @Test
    void noTokenGoesToAProcessorsEndpointOrAStrangeHost() {
        start(ONELAKE);
        String elsewhere = "http://127.0.0.1:" + FreePorts.next();
        try (OpenCatalog redirected = entra(
                        Map.of("adls.connection-string.onelake", elsewhere),
                        "service-principal",
                        "azure-client-secret",
                        "its-secret");
                OpenCatalog usual = entra(Map.of(), "service-principal", "azure-client-secret", "its-secret");
                OpenCatalog google = rest(
                        Map.of("gcs.service.host", elsewhere),
                        "google-credentials",
                        "service-account",
                        "google-service-account-key",
                        cloud.serviceAccountKey())) {
            Map.of(redirected, ONELAKE + "/file", usual, "abfss://container@localhost/file", google, "gs://bucket/file")
                    .forEach((catalog, location) -> Stores.assertFails(
                            ErrorKind.CONFIGURATION,
                            "There are no credentials",
                            () -> catalog.load(Stores.NUMBERS)
                                    .io()
                                    .newInputFile(location)
                                    .getLength()));
        }
    }

    @Test
    void gcsIsReadWithVendedTokensAndNotWithoutAny() {
        start("gs://warehouse");
        try (OpenCatalog catalog = rest(Map.of())) {
            Stores.assertFails(
                    ErrorKind.CONFIGURATION,
                    "no credentials for the GCS bucket warehouse",
                    () -> Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS)));
        }
        server.vend(
                RestCatalogServer.Delivery.STORAGE_CREDENTIALS,
                "gs://warehouse/db",
                () -> Map.of("gcs.oauth2.token", cloud.issue()));

        assertOutlastsItsToken(rest(Map.of()));
    }

    @Test
    void aServiceAccountSignsInToBigLakeAndListsGcs() {
        start("gs://warehouse");
        String[] account = {
            "google-credentials", "service-account", "google-service-account-key", cloud.serviceAccountKey()
        };

        assertOutlastsItsToken(rest(
                Map.of(),
                ArrayUtils.addAll(account, "authentication", "google", "header.x-goog-user-project", "payer")));
        assertOutlastsItsToken(IcebergCatalogFactory.open(
                services.enable(
                        new IcebergHadoopCatalogService(),
                        reachingTheCloud(ArrayUtils.addAll(account, "warehouse-location", cloud.root()))),
                Map.of()));

        assertThat(server.requests()).allSatisfy(request -> {
            assertThat(request.headers().get("Authorization")).startsWith("Bearer token-");
            assertThat(request.headers()).containsEntry("x-goog-user-project", "payer");
        });
        assertThat(cloud.tokenRequests())
                .hasSize(4)
                .allSatisfy(request -> assertThat(new String(
                                Base64.getUrlDecoder()
                                        .decode(request.get("assertion").split("\\.")[1]),
                                StandardCharsets.UTF_8))
                        .contains("nifi@example.test", "auth/cloud-platform"));
        assertThat(Stores.assertFails(
                        ErrorKind.CONFIGURATION,
                        "the whole JSON file",
                        () -> rest(
                                Map.of(),
                                "authentication",
                                "google",
                                "google-credentials",
                                "service-account",
                                "google-service-account-key",
                                "{\"private_key\": hidden")))
                .doesNotContain("hidden");
    }
}
