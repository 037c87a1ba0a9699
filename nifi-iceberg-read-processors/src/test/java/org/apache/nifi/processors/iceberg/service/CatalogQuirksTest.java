package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.nifi.processors.iceberg.FetchIcebergSplit;
import org.apache.nifi.processors.iceberg.ListIcebergSplits;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the catalogs that people run answer, by their sources and documents. A proxy answers so before Iceberg's servlet. */
@ExtendWith(Stores.Resolver.class)
class CatalogQuirksTest {
    private static final String DELEGATION = "X-Iceberg-Access-Delegation";

    private final Services services = new Services();
    private final Stores stores;
    private final MinioServer minio;
    private final RestCatalogServer server;
    private final FaultProxy proxy;

    CatalogQuirksTest(Stores stores) {
        this.stores = stores;
        minio = stores.s3().server();
        server = new RestCatalogServer(stores.s3().warehouse().catalog());
        server.configureTables(minio.address());
        proxy = new FaultProxy(URI.create(server.uri()).getPort());
    }

    @AfterEach
    void stop() {
        proxy.close();
        server.close();
    }

    private OpenCatalog open(Map<String, String> properties) {
        return IcebergCatalogFactory.open(
                services.enable(
                        new IcebergRestCatalogService(),
                        RESTUtil.merge(Map.of("catalog-uri", proxy.uri()), properties)),
                Stores.QUICK_RETRIES);
    }

    private void assertReads(Map<String, String> properties) {
        try (OpenCatalog catalog = open(properties)) {
            Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS));
        }
    }

    private Map<String, String> withKeys(String... properties) {
        return Services.with(stores.s3Properties(minio.endpoint()), properties);
    }

    private static Fault error(int status, String message) {
        return new Fault.Answer(
                status,
                List.of(),
                "{\"error\": {\"message\": \"%s\", \"type\": \"Exception\", \"code\": %d}}".formatted(message, status));
    }

    private List<FaultProxy.Request> requests(String path) {
        return proxy.requests().stream()
                .filter(request -> request.line().contains(path))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 500})
    void aNameWithCapitalsIsFoundWhereTheCatalogCallsItInvalid(int status) {
        proxy.inject(
                request -> request.line().contains("NUMBERS") ? error(status, "table name is not valid") : Fault.NONE);
        TableIdentifier typed = TableIdentifier.of(Stores.NUMBERS.namespace(), "NUMBERS");

        try (OpenCatalog catalog = open(withKeys())) {
            Stores.assertEveryRowOnce(catalog.load(typed));
            int refused = requests("NUMBERS").size();
            catalog.load(typed);

            assertThat(requests("NUMBERS")).hasSize(refused).isNotEmpty();
        }
    }

    @Test
    void theServiceSetsAPrefixThatTheCatalogDoesNotGive() {
        try (OpenCatalog catalog = open(withKeys("prefix", "lake"))) {
            assertThatThrownBy(() -> catalog.load(Stores.NUMBERS)).isInstanceOf(IcebergReadException.class);
        }
        assertThat(requests("/v1/lake/namespaces/db/tables/numbers")).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1", "/v1/", "/v1/config"})
    void aUriMayEndInTheProtocolsOwnPath(String ending) {
        server.requireTokens(new TokenIssuer("nifi", "its-secret", Duration.ofHours(1)));

        assertReads(withKeys(
                "catalog-uri",
                proxy.uri() + ending,
                "authentication",
                "client-credentials",
                "client-id",
                "nifi",
                "client-secret",
                "its-secret"));
    }

    @Test
    void horizonSignsInWithoutAClientId() {
        TokenIssuer issuer = new TokenIssuer(null, "a-personal-token", Duration.ofHours(1));
        server.requireTokens(issuer);

        assertReads(withKeys(
                "authentication",
                "client-credentials",
                "client-secret",
                "a-personal-token",
                "scopes",
                "session:role:READER"));

        assertThat(issuer.lastScope()).isEqualTo("session:role:READER");
    }

    @Test
    void polarisGetsItsRealmAtItsOwnTokenEndpointAndNoOtherServerDoes() {
        server.requireTokens(new TokenIssuer("nifi", "its-secret", Duration.ofHours(1)));
        for (String endpoint : List.of(proxy.uri() + "/v1/oauth/tokens", server.tokenEndpoint())) {
            open(Map.of(
                            "authentication",
                            "client-credentials",
                            "client-id",
                            "nifi",
                            "client-secret",
                            "its-secret",
                            "token-endpoint",
                            endpoint,
                            "header.Polaris-Realm",
                            "north"))
                    .close();
        }

        assertThat(server.requests())
                .filteredOn(request -> request.path().endsWith("/tokens"))
                .map(request -> request.headers().get("Polaris-Realm"))
                .containsExactly("north", null);
    }

    @Test
    void polarisWithoutStsIsAskedAgainWithoutVending() {
        proxy.inject(request -> request.line().contains("/tables/")
                        && request.header(DELEGATION).isPresent()
                ? error(400, "Credential vending was requested for table db.numbers, but no credentials are available")
                : Fault.NONE);

        try (OpenCatalog catalog = open(withKeys())) {
            catalog.load(Stores.NUMBERS);
            Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS));
        }

        assertThat(requests("/tables/")).hasSize(3);
    }

    @Test
    void glueIsToldNoneAndItsRefusalToVendNamesTheSetting() {
        proxy.inject(request -> request.line().contains("/tables/")
                        && !request.header(DELEGATION).equals(Optional.of("none"))
                ? error(
                        403,
                        "Insufficient Lake Formation permission(s). Unable to fetch credentials for table: numbers")
                : Fault.NONE);

        assertReads(withKeys("authentication", "sigv4", "access-delegation", "none"));
        Stores.assertFails(
                ErrorKind.CONFIGURATION,
                "set Access Delegation to None",
                () -> assertReads(withKeys("authentication", "sigv4")));
    }

    @Test
    void nessieSignsOnceItIsAskedToAndItsEndpointExpires() {
        AtomicInteger generation = new AtomicInteger();
        Supplier<String> endpoint = () -> "v1/main/s3sign/" + generation;
        server.signRemotely(minio::sign, endpoint, true);

        try (OpenCatalog catalog = open(Map.of())) {
            Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS), id -> generation.set(1));
        }

        assertThat(requests("/tables/").stream()
                        .map(request -> request.header(DELEGATION).orElseThrow()))
                .containsExactly(
                        "vended-credentials", "vended-credentials,remote-signing", "vended-credentials,remote-signing");
        assertThat(requests("/s3sign/"))
                .as("the list, the manifest, each data file, and one refusal")
                .hasSize(Stores.FILES + 3);
    }

    @Test
    void theSpecificationsOwnEndpointSigns() {
        server.signRemotely(minio::sign, () -> "v1/namespaces/db/tables/numbers/sign", false);

        assertReads(Map.of("access-delegation", "remote-signing"));

        assertThat(requests("GET /v1/namespaces/db/tables/")).hasSize(1);
    }

    @Test
    void fetchGetsTheCredentialsThatComeOnlyWithAPlan() {
        server.vend(RestCatalogServer.Delivery.SCAN_PLAN, minio.root(), minio::temporaryCredentials);
        Map<String, String> service = Map.of("catalog-uri", proxy.uri(), "scan-planning", "server");
        List<MockFlowFile> splits = new Flow(ListIcebergSplits.class, new IcebergRestCatalogService(), service)
                .set("table-name", "numbers")
                .run()
                .output();

        Flow fetch = new Flow(FetchIcebergSplit.class, new IcebergRestCatalogService(), service)
                .enqueue(splits)
                .enqueue(splits)
                .run();

        assertThat(Flow.lines(fetch.output())).hasSize(2 * Stores.FILES * Stores.ROWS_PER_FILE);
        assertThat(splits).allSatisfy(split -> assertThat(split.getContent()).doesNotContain(minio.secrets()));
    }

    @Test
    void credentialsOfAForgottenPlanAreHadByPlanningAgain() {
        try (FaultProxy store = new FaultProxy(minio.port())) {
            server.configureTables(Services.with(minio.address(), "s3.endpoint", store.uri()));
            server.vend(RestCatalogServer.Delivery.SCAN_PLAN, minio.root(), minio::temporaryCredentials);
            proxy.inject(request -> request.line().contains("/credentials") ? error(404, "No such plan") : Fault.NONE);
            store.injectNext(Fault.s3Error(400, "ExpiredToken", "The provided token has expired"));

            assertReads(Map.of("scan-planning", "server"));

            assertThat(requests("POST /v1/namespaces/db/tables/numbers/plan")).hasSize(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"db", "db.db"})
    void theHadoopServiceRecognisesTheWarehouseOfPyIcebergsSqlCatalog(String namespace, @TempDir Path folder)
            throws IOException {
        Path metadata = Files.createDirectories(folder.resolve(namespace + "/numbers/metadata"));
        Files.createFile(metadata.resolve("00001-" + UUID.randomUUID() + ".metadata.json"));

        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                services.enable(new IcebergHadoopCatalogService(), Map.of("warehouse-location", folder.toString())),
                Map.of())) {
            Stores.assertFails(
                    ErrorKind.CONFIGURATION, "use IcebergJdbcCatalogService", () -> catalog.load(Stores.NUMBERS));
        }
    }
}
