package org.apache.nifi.processors.iceberg.service;

import static org.apache.nifi.processors.iceberg.service.Stores.NUMBERS;
import static org.apache.nifi.processors.iceberg.service.Stores.assertEveryRowOnce;
import static org.apache.nifi.processors.iceberg.service.Stores.assertFails;
import static org.apache.nifi.processors.iceberg.testing.Services.with;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer.Delivery;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.storage.AzuriteServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StorageServer;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults between the reader and a real store, and credentials that expire in the middle of a read. */
@ExtendWith(Stores.Resolver.class)
class StorageFaultsTest {
    private final Services services = new Services();
    private final Stores stores;
    private final Set<String> validTokens = ConcurrentHashMap.newKeySet();
    private MinioServer minio;
    private FaultProxy proxy;
    private RestCatalogServer server;

    StorageFaultsTest(Stores stores) {
        this.stores = stores;
    }

    @AfterEach
    void stop() {
        if (server != null) {
            server.close();
            proxy.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "adls"})
    void repeatsAndLosesNoByte(String store) throws IOException {
        Stores.Lake<?> lake = store.equals("s3") ? stores.s3() : stores.adls();
        Map<String, String> properties = store.equals("s3") ? serveS3() : serveAdls();
        try (OpenCatalog catalog = open(with(properties, "read-timeout", "2 sec"), Map.of("retry.max-retries", "50"))) {
            Table table = catalog.load(NUMBERS);
            String location = lake.files().getFirst().location();
            byte[] content = lake.warehouse().content(location);
            proxy.injectNext(new Fault.Cut(9_000, true), Fault.status(503));
            try (InputStream stream = table.io().newInputFile(location).newStream()) {
                assertThat(Arrays.mismatch(stream.readAllBytes(), content)).isEqualTo(-1);
            }
            Random random = new Random(6);
            List<Fault> outages = List.of(
                    Fault.DROP, Fault.status(500), Fault.status(429), Fault.status(503), new Fault.Cut(0, false));
            proxy.inject(request -> random.nextInt(3) == 0
                    ? outages.get(random.nextInt(outages.size()))
                    : new Fault.Cut(random.nextInt(60_000), false));
            try (SeekableInputStream stream = table.io().newInputFile(location).newStream()) {
                byte[] tail = new byte[content.length - 17];
                ((RangeReadable) stream).readFully(17, tail);
                assertThat(Arrays.mismatch(tail, Arrays.copyOfRange(content, 17, content.length)))
                        .isEqualTo(-1);
            }
            assertEveryRowOnce(table);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "adls"})
    void aSmallFileComesWithItsLength(String store) throws IOException {
        Stores.Lake<?> lake = store.equals("s3") ? stores.s3() : stores.adls();
        try (OpenCatalog catalog = open(store.equals("s3") ? serveS3() : serveAdls(), Map.of())) {
            Table table = catalog.load(NUMBERS);
            String location = table.currentSnapshot().manifestListLocation();
            byte[] content = lake.warehouse().content(location);
            InputFile file = table.io().newInputFile(location);

            proxy.injectNext(new Fault.Cut(1000, false));
            assertThat(file.getLength()).isEqualTo(content.length);
            proxy.inject(request -> Fault.status(503));
            try (InputStream stream = file.newStream()) {
                assertThat(stream.readAllBytes()).isEqualTo(content);
            }
            assertThat(proxy.requests()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "adls"})
    void tellsARefusalFromAnOutageAndFromAWrongRange(String store) {
        try (OpenCatalog catalog = open(store.equals("s3") ? serveS3() : serveAdls(), Map.of())) {
            Table table = catalog.load(NUMBERS);
            SeekableInputStream stream = table.io()
                    .newInputFile(table.currentSnapshot().manifestListLocation())
                    .newStream();
            proxy.inject(request -> Fault.s3Error(403, "AccessDenied", "No"));
            assertFails(ErrorKind.CONFIGURATION, "The storage refused the request: HTTP 403", stream::read);
            assertThat(proxy.requests()).hasSize(1);
            proxy.inject(request -> Fault.status(503));
            assertFails(ErrorKind.TRANSIENT, "The storage is not available after 6 attempts", stream::read);
            assertThat(proxy.requests()).hasSize(6);
            proxy.inject(request -> new Fault.Answer(200, List.of(), "the whole file"));
            assertFails(
                    ErrorKind.CONFIGURATION, "bytes from 5", () -> ((RangeReadable) stream).readFully(5, new byte[2]));
        }
    }

    @ParameterizedTest
    @EnumSource
    void renewsVendedCredentialsInTheMiddleOfARead(Delivery delivery) {
        vendS3(delivery);
        boolean planned = delivery == Delivery.SCAN_PLAN;
        try (OpenCatalog catalog = open(Map.of("scan-planning", planned ? "server" : "client"), Map.of())) {
            assertEveryRowOnce(catalog.load(NUMBERS), this::expireAndCollect);
        }
        List<String> paths =
                server.requests().stream().map(RestCatalogServer.Request::path).toList();
        boolean refreshed = planned || delivery == Delivery.REFRESH_ENDPOINT;
        assertThat(paths).filteredOn(path -> path.endsWith("/credentials")).hasSize(refreshed ? Stores.FILES - 1 : 0);
        assertThat(paths).filteredOn(path -> path.endsWith("/numbers")).hasSize(refreshed ? 1 : Stores.FILES);
    }

    @ParameterizedTest
    @EnumSource(names = {"TABLE_CONFIG", "REFRESH_ENDPOINT"})
    void renewsTheTokenAndTheCredentialsOfAVendorsService(Delivery delivery) {
        vendS3(delivery);
        TokenIssuer issuer = new TokenIssuer("id", "secret", Duration.ofHours(1));
        server.requireTokens(issuer);
        VendorService vendor = new VendorService(
                "REST",
                Map.of(
                        "CATALOG_URI",
                        server.uri(),
                        "OAUTH_TOKEN_SERVICE",
                        new RestCatalogTest.Provider(issuer::issue)));
        try (OpenCatalog catalog = IcebergCatalogFactory.open(vendor, Map.of())) {
            assertEveryRowOnce(catalog.load(NUMBERS), id -> {
                if (expireAndCollect(id)) {
                    issuer.revokeAll(419);
                }
            });
        }
        assertThat(issuer.issued()).hasSize(Stores.FILES);
    }

    @Test
    void renewsOnceForManyThreadsAndResumesABrokenStream() throws Exception {
        vendS3(Delivery.STORAGE_CREDENTIALS);
        String location = stores.s3().files().getFirst().location();
        try (OpenCatalog catalog = open(Map.of(), Map.of());
                ExecutorService threads = Executors.newFixedThreadPool(6)) {
            FileIO io = catalog.load(NUMBERS).io();
            List<Callable<byte[]>> rests = new ArrayList<>();
            proxy.inject(request -> expiry(request) == Fault.NONE ? new Fault.Cut(50_000, false) : expiry(request));
            for (int reader = 0; reader < 6; reader++) {
                InputStream stream = io.newInputFile(location).newStream();
                stream.skipNBytes(1);
                rests.add(stream::readAllBytes);
            }
            validTokens.clear();
            byte[] content = stores.s3().warehouse().content(location);
            for (Future<byte[]> rest : threads.invokeAll(rests)) {
                assertThat(Arrays.mismatch(rest.get(), Arrays.copyOfRange(content, 1, content.length)))
                        .isEqualTo(-1);
            }
            assertThat(validTokens).hasSize(1);
        }
    }

    @Test
    void renewsTheKeysOfFilesOutsideTheRefreshedPrefix() {
        vendS3(Delivery.REFRESH_ENDPOINT);
        Map<String, String> first = minio.temporaryCredentials();
        server.configureTables(with(first, "s3.endpoint", proxy.uri(), "s3.path-style-access", "true"));
        validTokens.add(first.get("s3.session-token"));
        server.vend(Delivery.REFRESH_ENDPOINT, "s3://warehouse/db/numbers/metadata", this::validCredentials);
        try (OpenCatalog catalog = open(Map.of(), Map.of())) {
            assertEveryRowOnce(catalog.load(NUMBERS), this::expireAndCollect);
        }
    }

    @Test
    void sendsAVendedSignatureToNoEndpointOfAProcessor() {
        serveAdls();
        server.vend(Delivery.TABLE_CONFIG, "", () -> Map.of("adls.sas-token.tables", "sig=vended"));
        try (OpenCatalog catalog = open(Map.of(), Map.of("adls.connection-string.tables", proxy.uri()))) {
            assertFails(ErrorKind.CONFIGURATION, "are not sent there", () -> assertEveryRowOnce(catalog.load(NUMBERS)));
        }
        assertThat(proxy.requests()).isEmpty();
    }

    @Test
    void renewsASignatureThatAzuriteFindsExpired() {
        serveAdls();
        AzuriteServer azurite = stores.adls().server();
        Iterator<Duration> lifetimes =
                List.of(Duration.ofMinutes(-1), Duration.ofHours(1)).iterator();
        server.configureTables(Map.of("adls.connection-string.tables", azurite.endpoint()));
        server.vend(
                Delivery.STORAGE_CREDENTIALS,
                azurite.root(),
                () -> Map.of("adls.sas-token.tables", azurite.sasToken(lifetimes.next())));
        try (OpenCatalog catalog = open(Map.of(), Map.of())) {
            assertEveryRowOnce(catalog.load(NUMBERS));
        }
        assertThat(lifetimes).isExhausted();
    }

    @Test
    void givesUpOnFreshCredentialsThatAreRefusedAndHidesThem() {
        vendS3(Delivery.TABLE_CONFIG);
        try (OpenCatalog catalog = open(Map.of(), Map.of())) {
            Table table = catalog.load(NUMBERS);
            proxy.inject(request -> Fault.s3Error(
                    403, "AccessDenied", request.header("X-Amz-Security-Token").orElseThrow()));
            assertThat(assertFails(
                            ErrorKind.CONFIGURATION,
                            "The storage refused the request: HTTP 403 AccessDenied ****",
                            () -> assertEveryRowOnce(table)))
                    .doesNotContain(minio.secrets());
            assertThat(proxy.requests()).hasSize(2);
            server.requireTokens(new TokenIssuer("id", "secret", Duration.ZERO));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "Cannot renew the storage credentials: The catalog at",
                    () -> assertEveryRowOnce(table));
            assertThat(table.io().properties()).isEmpty();
        }
    }

    @Test
    void readsACatalogThatVendsNothingThroughOverrides() {
        serveS3();
        VendorService vendor = new VendorService("REST", Map.of("CATALOG_URI", server.uri()));
        Map<String, String> address = with(minio.address(), "io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
        try (OpenCatalog keyless = IcebergCatalogFactory.open(vendor, address);
                OpenCatalog catalog = IcebergCatalogFactory.open(
                        vendor,
                        with(
                                address,
                                "s3.access-key-id",
                                minio.accessKey(),
                                "s3.secret-access-key",
                                minio.secretKey()))) {
            assertEveryRowOnce(catalog.load(NUMBERS));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "There are no AWS credentials for S3",
                    () -> assertEveryRowOnce(keyless.load(NUMBERS)));
            server.configureTables(Map.of("s3.remote-signing-enabled", "true"));
            assertFails(ErrorKind.CONFIGURATION, "offers to sign", () -> assertEveryRowOnce(keyless.load(NUMBERS)));
        }
    }

    @Test
    void usesAmbientCredentialsOnlyWhenAskedTo() {
        serveS3();
        server.configureTables(Map.of("client.credentials", "default-chain"));
        // The chain tries these first, so it looks no further.
        System.setProperty("aws.accessKeyId", minio.accessKey());
        System.setProperty("aws.secretAccessKey", minio.secretKey());
        try (OpenCatalog ambient =
                        open(Map.of("aws-credentials", "default-chain", "s3-endpoint", proxy.uri()), Map.of());
                OpenCatalog anonymous =
                        open(Map.of("aws-credentials", "anonymous", "s3-endpoint", proxy.uri()), Map.of());
                OpenCatalog none = open(Map.of("s3-endpoint", proxy.uri()), Map.of())) {
            assertFails(ErrorKind.CONFIGURATION, "no AWS credentials", () -> assertEveryRowOnce(none.load(NUMBERS)));
            assertFails(ErrorKind.CONFIGURATION, "AccessDenied", () -> assertEveryRowOnce(anonymous.load(NUMBERS)));
            assertThat(proxy.requests())
                    .singleElement()
                    .matches(request -> request.header("Authorization").isEmpty());
            assertEveryRowOnce(ambient.load(NUMBERS));
            proxy.inject(request -> Fault.s3Error(403, "SignatureDoesNotMatch", minio.secretKey()));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "SignatureDoesNotMatch ****",
                    () -> assertEveryRowOnce(ambient.load(NUMBERS)));
        } finally {
            System.clearProperty("aws.accessKeyId");
            System.clearProperty("aws.secretAccessKey");
        }
    }

    @Test
    void doesNotMixTheKeysOfTwoSources() {
        vendS3(Delivery.TABLE_CONFIG);
        Map<String, String> own = Map.of(
                "s3.endpoint",
                minio.endpoint(),
                "s3.access-key-id",
                minio.accessKey(),
                "s3.secret-access-key",
                minio.secretKey());
        try (OpenCatalog catalog = open(Map.of(), own)) {
            assertEveryRowOnce(catalog.load(NUMBERS));
        }
        assertThat(proxy.requests()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s3.endpoint",
                "adls.connection-string.tables",
                "adls.connection-string.tables.dfs.core.windows.net"
            })
    void sendsTheServicesCredentialsToNoEndpointOfAProcessor(String endpoint) {
        Map<String, String> properties = endpoint.startsWith("s3") ? serveS3() : serveAdls();
        try (FaultProxy elsewhere = new FaultProxy(proxy.port());
                OpenCatalog catalog = open(properties, Map.of(endpoint, elsewhere.uri()))) {
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "credentials are not sent there",
                    () -> assertEveryRowOnce(catalog.load(NUMBERS)));
            assertThat(elsewhere.requests()).isEmpty();
        }
    }

    @Test
    void reachesStorageThroughItsOwnProxy() {
        serveS3();
        String proxies = services.enable(new RestCatalogTest.Proxies(Proxy.Type.HTTP, proxy.port()), Map.of())
                .getIdentifier();
        try (OpenCatalog catalog = open(
                with(stores.s3Properties(minio.endpoint()), "storage-proxy-configuration-service", proxies),
                Map.of())) {
            assertEveryRowOnce(catalog.load(NUMBERS));
        }
        assertThat(proxy.requests())
                .isNotEmpty()
                .allMatch(request -> request.line().startsWith("GET " + minio.endpoint()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "adls"})
    void readsAnEmptyFileAndANameThatNeedsEscaping(String store) throws IOException {
        StorageServer storage = (store.equals("s3") ? stores.s3() : stores.adls()).server();
        String odd = storage.root() + "/.odd/day=2026-03-01T10%3A00 a+b/é#?.bin";
        storage.put(odd, new byte[] {1, 2});
        storage.put(storage.root() + "/.odd/empty", new byte[0]);
        try (OpenCatalog catalog = open(store.equals("s3") ? serveS3() : serveAdls(), Map.of())) {
            FileIO io = catalog.load(NUMBERS).io();
            assertThat(io.newInputFile(odd).newStream().readAllBytes()).containsExactly(1, 2);
            assertThat(io.newInputFile(storage.root() + "/.odd/empty").getLength())
                    .isZero();
            assertThat(io.newInputFile(storage.root() + "/.odd/empty")
                            .newStream()
                            .read())
                    .isEqualTo(-1);
        }
    }

    /** Half way through each file, the credentials expire and the collector runs. */
    private boolean expireAndCollect(long id) {
        boolean due = id % Stores.ROWS_PER_FILE == Stores.ROWS_PER_FILE / 2;
        if (due) {
            validTokens.clear();
            System.gc();
        }
        return due;
    }

    /** MinIO's own sessions last fifteen minutes at the least, so the proxy ends them. */
    private void vendS3(Delivery delivery) {
        serveS3();
        server.configureTables(with(minio.address(), "s3.endpoint", proxy.uri()));
        server.vend(delivery, "s3", this::validCredentials);
        proxy.inject(this::expiry);
    }

    private Map<String, String> validCredentials() {
        Map<String, String> credentials = minio.temporaryCredentials();
        validTokens.add(credentials.get("s3.session-token"));
        return credentials;
    }

    private Fault expiry(FaultProxy.Request request) {
        return request.header("X-Amz-Security-Token")
                        .filter(validTokens::contains)
                        .isPresent()
                ? Fault.NONE
                : Fault.s3Error(400, "ExpiredToken", "The provided token has expired");
    }

    private Map<String, String> serveS3() {
        minio = stores.s3().server();
        serve(stores.s3());
        return stores.s3Properties(proxy.uri());
    }

    private Map<String, String> serveAdls() {
        serve(stores.adls());
        return Map.of(
                "adls-account",
                AzuriteServer.ACCOUNT,
                "adls-endpoint",
                proxy.uri() + "/" + AzuriteServer.ACCOUNT,
                "adls-sas-token",
                stores.adls().server().sasToken(Duration.ofHours(1)));
    }

    private void serve(Stores.Lake<?> lake) {
        proxy = new FaultProxy(lake.server().port());
        server = new RestCatalogServer(lake.warehouse().catalog());
    }

    private OpenCatalog open(Map<String, String> properties, Map<String, String> overrides) {
        IcebergCatalogService service =
                services.enable(new IcebergRestCatalogService(), with(properties, "catalog-uri", server.uri()));
        return IcebergCatalogFactory.open(service, with(overrides, "retry.min-wait-ms", "1", "retry.max-wait-ms", "5"));
    }
}
