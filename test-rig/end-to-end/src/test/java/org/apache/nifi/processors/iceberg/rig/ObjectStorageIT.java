package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.storage.AzuriteServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.HdfsServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.LoopbackCertificate;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MotoServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Programs;
import org.apache.nifi.processors.iceberg.fixtures.storage.SimulatedCloud;
import org.apache.nifi.processors.iceberg.fixtures.storage.StorageServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Processor;
import org.apache.nifi.processors.iceberg.rig.canvas.Queue;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.JDBC;

/** The packaged NAR against real stores, which shows that it holds every library that they need. */
@ExtendWith(SharedNiFi.class)
class ObjectStorageIT {
    private static final TableIdentifier NUMBERS = TableIdentifier.of("db", "numbers");
    private static final int FILES = 30;
    private static final int ROWS = 3000;

    @TempDir
    static Path folder;

    private static MinioServer minio;
    private static StoredWarehouse inS3;

    @AfterAll
    static void stopMinio() {
        if (minio != null) {
            inS3.close();
            minio.close();
        }
    }

    @Test
    void readsS3ThroughJdbcWithADriverFromOutsideTheNar(Group group) {
        Service catalog = group.service(
                "IcebergJdbcCatalogService",
                withS3Keys(Map.of(
                        "catalog-name",
                        StoredWarehouse.CATALOG_NAME,
                        "connection-source",
                        "url",
                        "database-url",
                        inS3().databaseUrl(),
                        "driver-locations",
                        Artifacts.jarOf(JDBC.class).toString())));
        verifyAndRead(group, catalog);
    }

    @Test
    void readsS3ThroughGlue(Group group) {
        assumeTrue(Programs.MOTO.isExpected(), Programs.MOTO.notice());
        try (MotoServer glue = new MotoServer(folder.resolve("moto"))) {
            glue.enter(inS3(), NUMBERS);
            verifyAndRead(
                    group,
                    group.service(
                            "IcebergGlueCatalogService",
                            withS3Keys(Map.of(
                                    "glue-endpoint",
                                    glue.endpoint(),
                                    "aws-role-arn",
                                    "arn:minio:iam:::role/reader",
                                    "aws-sts-endpoint",
                                    minio.endpoint()))));
        }
    }

    @Test
    void readsS3WithRequestsThatTheCatalogSigns(Group group) {
        try (RestCatalogServer server = new RestCatalogServer(inS3().catalog())) {
            server.configureTables(minio.address());
            server.signRemotely(minio::sign, () -> "v1/signer", true);

            verifyAndRead(group, group.service("IcebergRestCatalogService", Map.of("catalog-uri", server.uri())));
        }
    }

    /** The services are simulated. This shows that the NAR holds all of the libraries that sign in to them. */
    @Test
    void readsGcsAndOneLakeWithTheirMakersTokens(Group group) {
        LoopbackCertificate certificate = LoopbackCertificate.in(folder);
        String trust = group.service(
                        "TrustingService",
                        Map.of("trust-store", certificate.keyStore().toString()))
                .enable()
                .id();
        for (String root : List.of("gs://warehouse", "abfss://workspace@onelake.dfs.fabric.microsoft.com")) {
            try (SimulatedCloud cloud = new SimulatedCloud(root, certificate);
                    StoredWarehouse warehouse = new StoredWarehouse(folder, cloud);
                    RestCatalogServer server = new RestCatalogServer(warehouse.catalog())) {
                warehouse.createNumbers(NUMBERS, 2, ROWS / 2);
                server.configureTables(Map.of(
                        "gcs.service.host", cloud.endpoint(), "adls.connection-string.onelake", cloud.endpoint()));

                verifyAndRead(
                        group,
                        group.service(
                                "IcebergRestCatalogService",
                                Map.of(
                                        "catalog-uri", server.uri(),
                                        "storage-ssl-context-service", trust,
                                        "google-credentials", "service-account",
                                        "google-service-account-key", cloud.serviceAccountKey(),
                                        "azure-credentials", "service-principal",
                                        "azure-tenant-id", "tenant",
                                        "azure-client-id", "application",
                                        "azure-client-secret", "its-secret",
                                        "azure-authority-host", cloud.endpoint())));
            }
        }
    }

    @Test
    void readsS3ThroughACatalogThatVendsNothing(Group group) {
        try (RestCatalogServer server = new RestCatalogServer(inS3().catalog())) {
            Service catalog = group.service("IcebergRestCatalogService", Map.of("catalog-uri", server.uri()))
                    .enable();
            Processor get = NumbersFlow.reader(group, "GetIceberg", catalog)
                    .set(minio.address())
                    .set(Map.of("io-impl", "org.apache.iceberg.aws.s3.S3FileIO", "s3.access-key-id", minio.accessKey()))
                    .setSensitive("s3.secret-access-key", minio.secretKey());
            NumbersFlow.assertReadsEveryRowOnce(get, ROWS);
        }
    }

    @Test
    void readsAdls(Group group) {
        assumeTrue(Programs.AZURITE.isExpected(), Programs.AZURITE.notice());
        try (AzuriteServer azurite = new AzuriteServer(folder.resolve("azurite"))) {
            readWarehouse(
                    group,
                    azurite,
                    Map.of(
                            "adls-account",
                            AzuriteServer.ACCOUNT,
                            "adls-endpoint",
                            azurite.endpoint(),
                            "adls-sas-token",
                            azurite.sasToken(Duration.ofHours(1))));
        }
    }

    @Test
    void readsHdfs(Group group) {
        assumeTrue(Programs.HDFS.isExpected(), Programs.HDFS.notice());
        try (HdfsServer hdfs = new HdfsServer(folder.resolve("hdfs"))) {
            readWarehouse(group, hdfs, Map.of());
        }
    }

    /** Each request takes three seconds and 16 files are fetched ahead, so 100 take fifteen seconds at the least. */
    @Test
    void outlastsCredentialsThatLastFiveSeconds(Group group) {
        inS3().createNumbers(TableIdentifier.of("db", "many"), 100, ROWS / 100);
        Map<String, Instant> expiries = new ConcurrentHashMap<>();
        try (RestCatalogServer refreshing = new RestCatalogServer(inS3().catalog());
                RestCatalogServer reloading = new RestCatalogServer(inS3.catalog());
                FaultProxy proxy = new FaultProxy(minio.port())) {
            proxy.inject(request -> {
                boolean valid = Instant.now()
                        .isBefore(expiries.get(
                                request.header("X-Amz-Security-Token").orElseThrow()));
                Await.pause(Duration.ofSeconds(3));
                return valid ? Fault.NONE : Fault.s3Error(400, "ExpiredToken", "The provided token has expired");
            });
            Map<Queue, Queue> outcomes = new HashMap<>();
            for (RestCatalogServer server : List.of(refreshing, reloading)) {
                server.configureTables(Map.of("s3.endpoint", proxy.uri(), "s3.path-style-access", "true"));
                server.vend(
                        server == refreshing
                                ? RestCatalogServer.Delivery.REFRESH_ENDPOINT
                                : RestCatalogServer.Delivery.TABLE_CONFIG,
                        "s3://",
                        () -> {
                            Map<String, String> credentials = new HashMap<>(minio.temporaryCredentials());
                            Instant expiry = Instant.now().plusSeconds(5);
                            expiries.put(credentials.get("s3.session-token"), expiry);
                            if (server == refreshing) {
                                credentials.put(
                                        "s3.session-token-expires-at-ms", String.valueOf(expiry.toEpochMilli()));
                            }
                            return credentials;
                        });
                Service catalog = group.service("IcebergRestCatalogService", Map.of("catalog-uri", server.uri()))
                        .enable();
                Processor get = NumbersFlow.reader(group, "GetIceberg", catalog)
                        .set(Map.of("table-name", "many", "read-threads", "1"))
                        .runEvery("1 day");
                outcomes.put(get.queue("success"), get.queue("failure"));
                get.start();
            }
            outcomes.forEach((success, failure) -> {
                Await.until("the read", Duration.ofMinutes(3), () -> success.size() + failure.size() > 0);
                assertThat(failure.flowFiles()).isEmpty();
                NumbersFlow.assertEveryRowOnce(success.flowFiles(), ROWS);
            });
            assertThat(refreshing.requests())
                    .filteredOn(request -> request.path().endsWith("/credentials"))
                    .hasSizeGreaterThan(1);
            assertThat(reloading.requests())
                    .filteredOn(request -> request.path().endsWith("/many"))
                    .hasSizeGreaterThan(2);
        }
    }

    @Test
    void showsNoSecretAnywhere(Group group, NiFiServer nifi) throws IOException {
        String secret = "client-" + UUID.randomUUID();
        String wrongSecret = "wrong-" + UUID.randomUUID();
        TokenIssuer issuer = new TokenIssuer("nifi", secret, Duration.ofHours(1));
        StringBuilder shown = new StringBuilder();
        try (RestCatalogServer server = new RestCatalogServer(inS3().catalog());
                FaultProxy proxy = new FaultProxy(minio.port())) {
            server.requireTokens(issuer);
            server.configureTables(Map.of("s3.endpoint", proxy.uri(), "s3.path-style-access", "true"));
            server.vend(RestCatalogServer.Delivery.STORAGE_CREDENTIALS, "s3://", minio::temporaryCredentials);
            Function<String, Service> signedIn = clientSecret -> group.service(
                    "IcebergRestCatalogService",
                    Map.of(
                            "catalog-uri",
                            server.uri(),
                            "authentication",
                            "client-credentials",
                            "client-id",
                            "nifi",
                            "client-secret",
                            clientSecret));
            Service catalog = signedIn.apply(secret).enable();

            Processor list =
                    NumbersFlow.reader(group, "ListIcebergSplits", catalog).set("read-mode", "new-rows");
            assertThat(run(list, "success", shown)).contains("s3://warehouse/db/numbers/data/");
            assertThat(list.state()).isNotEmpty();

            // Each of these servers quotes what it refuses.
            proxy.inject(request -> Fault.s3Error(
                    403, "AccessDenied", request.header("X-Amz-Security-Token").orElse(minio.secretKey())));
            assertThat(run(NumbersFlow.reader(group, "GetIceberg", catalog), "failure", shown))
                    .contains("The storage refused", "AccessDenied ****");
            Processor withKeys = NumbersFlow.reader(group, "GetIceberg", catalog)
                    .set("s3.access-key-id", minio.accessKey())
                    .setSensitive("s3.secret-access-key", minio.secretKey());
            assertThat(run(withKeys, "failure", shown)).contains("AccessDenied ****");
            Service stranger = signedIn.apply(wrongSecret);
            shown.append(stranger.verify());
            assertThat(run(NumbersFlow.reader(group, "GetIceberg", stranger.enable()), "failure", shown))
                    .contains("has the secret ****");
            String revoked = issuer.issue();
            issuer.revokeAll(401);
            Service late = group.service(
                    "IcebergRestCatalogService",
                    Map.of("catalog-uri", server.uri(), "authentication", "bearer-token", "bearer-token", revoked));
            assertThat(run(NumbersFlow.reader(group, "GetIceberg", late.enable()), "failure", shown))
                    .contains("Invalid token ****");
        }
        Set<String> secrets = new HashSet<>(List.of(secret, wrongSecret));
        secrets.addAll(issuer.issued());
        secrets.addAll(minio.secrets());
        assertThat(nifi.log()).contains("Invalid token ****");
        assertThat(secrets)
                .filteredOn(shown.append(nifi.log()).toString()::contains)
                .isEmpty();
    }

    /** Runs a processor, and gives all that it shows: FlowFiles, bulletins, provenance, state and Verify. */
    private static String run(Processor processor, String expected, StringBuilder shown) {
        Map<String, Queue> queues =
                Map.of("success", processor.queue("success"), "failure", processor.queue("failure"));
        processor.runOnce();
        StringBuilder text = new StringBuilder();
        queues.get(expected)
                .await(1)
                .forEach(flowFile -> text.append(flowFile.attributes()).append(flowFile.text()));
        text.append(processor.bulletins()).append(processor.state()).append(processor.verify());
        text.append(Await.value(
                "provenance", () -> Optional.of(processor.provenance()).filter(events -> !events.isEmpty())));
        shown.append(text);
        return text.toString();
    }

    private static void readWarehouse(Group group, StorageServer server, Map<String, String> storage) {
        try (StoredWarehouse warehouse = new StoredWarehouse(folder, server)) {
            warehouse.createNumbers(NUMBERS, 2, ROWS / 2);
            warehouse.publishAsHadoopTable(NUMBERS);
            verifyAndRead(
                    group,
                    group.service("IcebergHadoopCatalogService", storage).set("warehouse-location", server.root()));
        }
    }

    private static void verifyAndRead(Group group, Service catalog) {
        assertThat(catalog.set("verification-table", "db.numbers").verify())
                .allMatch(step -> step.outcome().equals("SUCCESSFUL"))
                .anyMatch(step -> step.name().equals("Open a data file"));
        NumbersFlow.assertReadsEveryRowOnce(NumbersFlow.reader(group, "GetIceberg", catalog.enable()), ROWS);
    }

    private static Map<String, String> withS3Keys(Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(Map.of(
                "aws-credentials",
                "access-key",
                "aws-access-key-id",
                minio.accessKey(),
                "aws-secret-access-key",
                minio.secretKey(),
                "aws-region",
                MinioServer.REGION,
                "s3-endpoint",
                minio.endpoint()));
        return all;
    }

    private static StoredWarehouse inS3() {
        assumeTrue(Programs.MINIO.isExpected(), Programs.MINIO.notice());
        if (minio == null) {
            minio = new MinioServer(folder.resolve("minio"));
            inS3 = new StoredWarehouse(folder, minio);
            inS3.createNumbers(NUMBERS, FILES, ROWS / FILES);
        }
        return inS3;
    }
}
