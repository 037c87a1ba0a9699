package org.apache.nifi.processors.iceberg.service;

import static org.apache.nifi.processors.iceberg.service.Stores.NUMBERS;
import static org.apache.nifi.processors.iceberg.service.Stores.QUICK_RETRIES;
import static org.apache.nifi.processors.iceberg.service.Stores.assertFails;
import static org.apache.nifi.processors.iceberg.testing.Services.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.oauth2.AccessToken;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.TokenIssuer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.LoopbackCertificate;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.proxy.ProxyConfiguration;
import org.apache.nifi.proxy.ProxyConfigurationService;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.apache.nifi.ssl.SSLContextProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Signing in to a REST catalog, and the faults on the way to it. */
class RestCatalogTest {
    private static final String SECRET = "s3cr3t/+&=${x}";
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

    private final Services services = new Services();
    private final TokenIssuer issuer = new TokenIssuer("nifi:reader", SECRET, Duration.ofHours(1));

    @TempDir
    Path folder;

    private Warehouse warehouse;
    private RestCatalogServer server;
    private FaultProxy proxy;

    /** As in NiFi 2.4 and later, it keeps its token until it is told to refresh. */
    public static final class Provider extends AbstractControllerService implements OAuth2AccessTokenProvider {
        private final Supplier<String> tokens;
        private String token;

        Provider(Supplier<String> tokens) {
            this.tokens = tokens;
        }

        @Override
        public AccessToken getAccessDetails() {
            token = token == null ? tokens.get() : token;
            return new AccessToken(token, null, "bearer", 3600, "");
        }

        public void refreshAccessDetails() {
            token = null;
        }
    }

    @BeforeEach
    void start() {
        warehouse = new Warehouse(folder);
        warehouse.create(NUMBERS.name(), SCHEMA);
        server = new RestCatalogServer(warehouse.catalog());
        proxy = new FaultProxy(URI.create(server.uri()).getPort());
    }

    @AfterEach
    void stop() {
        proxy.close();
        server.close();
    }

    @ParameterizedTest
    @CsvSource({"client-credentials,401", "client-credentials,419", "token-provider,401", "token-provider,419"})
    void signsInAgainAfterARefusal(String authentication, int status) {
        server.requireTokens(issuer);
        try (OpenCatalog catalog =
                open(authentication.equals("token-provider") ? provider(issuer::issue) : client(SECRET))) {
            catalog.load(NUMBERS);
            assertThat(issuer.issued()).hasSize(1);
            issuer.revokeAll(status);
            assertThat(catalog.load(NUMBERS).schema().sameSchema(SCHEMA)).isTrue();
            assertThat(issuer.issued()).hasSize(2);
        }
    }

    @Test
    void signsInAgainOnlyOnceAndNotAfterAMissingPermission() {
        server.requireTokens(issuer);
        try (OpenCatalog catalog =
                open(with(client(SECRET), "token-endpoint", server.tokenEndpoint(), "scopes", "a b"))) {
            assertThat(issuer.lastScope()).isEqualTo("a b");
            proxy.inject(request -> Fault.status(401));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "The catalog at " + proxy.uri() + " refused the request: HTTP 401",
                    () -> catalog.load(NUMBERS));
            assertThat(proxy.requests()).hasSize(2);
            proxy.inject(request -> Fault.status(403));
            assertFails(ErrorKind.CONFIGURATION, "refused the request: HTTP 403", () -> catalog.load(NUMBERS));
            assertThat(proxy.requests()).hasSize(1);
        }
    }

    @Test
    void hidesTheSecretsThatAServerQuotes() {
        server.requireTokens(issuer);
        String token = issuer.issue();
        Map<String, String> bearer = Map.of("authentication", "bearer-token", "bearer-token", token + "\n");
        open(bearer).close();
        issuer.revokeAll(401);
        assertThat(assertFails(ErrorKind.CONFIGURATION, "Invalid token ****", () -> open(bearer)))
                .doesNotContain(token);
        assertThat(assertFails(ErrorKind.CONFIGURATION, "token endpoint", () -> open(client("wrong-secret"))))
                .contains("invalid_client")
                .doesNotContain("wrong-secret");
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", " ", "a\r\nHost: b"})
    void pointsAtAProviderThatGivesNoUsableToken(String token) {
        assertFails(ErrorKind.CONFIGURATION, "The OAuth2 token provider gave", () -> open(provider(() -> token)));
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void retriesAProviderThatIsDownButNotOneThatIsRefused() {
        Iterator<String> problems = List.of("HTTP 503", "HTTP 400").iterator();
        assertFails(
                ErrorKind.CONFIGURATION,
                "The OAuth2 token provider failed: HTTP 400",
                () -> open(provider(() -> {
                    throw new ProcessException(problems.next());
                })));
    }

    @Test
    void retriesOutagesUntilTheLimit() {
        try (OpenCatalog catalog =
                open(Map.of("read-timeout", "2 sec", "retry.max-retries", "7", "retry.max-wait-ms", "5"))) {
            proxy.injectNext(
                    Fault.status(429, "Retry-After: 3600"),
                    Fault.status(500),
                    Fault.status(502),
                    Fault.status(503),
                    Fault.DROP,
                    new Fault.Cut(40, false),
                    Fault.SILENCE);
            assertThat(catalog.load(NUMBERS).schema().sameSchema(SCHEMA)).isTrue();
            assertThat(proxy.requests()).hasSize(8);
            proxy.inject(request -> Fault.status(503));
            assertFails(
                    ErrorKind.TRANSIENT, "is not available after 8 attempts: HTTP 503", () -> catalog.load(NUMBERS));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"interrupt", "cancel", "close"})
    @Timeout(20)
    void stopsBackingOff(String how) throws InterruptedException {
        AtomicBoolean stopped = new AtomicBoolean();
        Cancellation cancellation = () -> {
            if (stopped.get()) {
                throw new CancellationException();
            }
        };
        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                service(Map.of()), Map.of("retry.min-wait-ms", "30000"), cancellation, Monitor.NONE)) {
            CountDownLatch asked = new CountDownLatch(1);
            proxy.inject(request -> {
                asked.countDown();
                return Fault.status(503);
            });
            FutureTask<Table> load = new FutureTask<>(() -> catalog.load(NUMBERS));
            Thread loader = Thread.ofPlatform().start(load);
            asked.await();
            Map.<String, Runnable>of(
                            "interrupt", loader::interrupt, "cancel", () -> stopped.set(true), "close", catalog::close)
                    .get(how)
                    .run();
            assertThatThrownBy(load::get).hasCauseInstanceOf(CancellationException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"metadata-location\": \"s3:"})
    void retriesASuccessWhoseBodyIsCutShort(String body) {
        server.requireTokens(issuer);
        Fault cut = new Fault.Answer(200, List.of(), body);
        proxy.injectNext(cut, Fault.NONE, cut, Fault.NONE, cut);
        try (OpenCatalog catalog = open(client(SECRET))) {
            assertThat(catalog.load(NUMBERS).schema().sameSchema(SCHEMA)).isTrue();
            assertThat(proxy.requests()).hasSize(6);
            proxy.inject(request -> cut);
            assertFails(ErrorKind.TRANSIENT, "cut short", () -> catalog.load(NUMBERS));
        }
    }

    @Test
    void explainsAnAddressThatIsNoCatalog() {
        proxy.injectNext(new Fault.Answer(200, List.of(), "<html>"));
        assertFails(ErrorKind.CONFIGURATION, "Check the Catalog URI", () -> open(Map.of()));
        proxy.injectNext(Fault.status(404));
        assertFails(ErrorKind.CONFIGURATION, "HTTP 404", () -> open(Map.of()));
        proxy.injectNext(new Fault.Answer(
                404, List.of(), "{\"error\": {\"type\": \"NotFound\", \"message\": \"sales\", \"code\": 404}}"));
        assertFails(
                ErrorKind.CONFIGURATION, "no such warehouse: sales", () -> open(Map.of("warehouse-location", "sales")));
        proxy.injectNext(Fault.status(302, "Location: " + server.uri() + "/v1/config"));
        assertFails(ErrorKind.CONFIGURATION, "Redirects are not followed", () -> open(Map.of()));
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void staysWithItsServerWhenTheCatalogNamesAnother() {
        String config = "{\"defaults\": {}, \"overrides\": {\"uri\": \"" + server.uri() + "\"}}";
        proxy.injectNext(new Fault.Answer(200, List.of(), config));
        try (OpenCatalog catalog = open(Map.of())) {
            catalog.load(NUMBERS);
        }
        assertThat(proxy.requests().getLast().line()).contains("/tables/numbers");
    }

    @Test
    @Timeout(60)
    void endsVerifyOnALongServerSidePlan() {
        Table table = warehouse.catalog().loadTable(NUMBERS);
        AppendFiles append = table.newFastAppend();
        IntStream.range(0, 1500)
                .forEach(index -> append.appendFile(DataFiles.builder(table.spec())
                        .withPath(folder + "/gone-" + index + ".parquet")
                        .withFileSizeInBytes(10)
                        .withRecordCount(1)
                        .build()));
        append.commit();
        Map<String, String> properties =
                Map.of("catalog-uri", server.uri(), "scan-planning", "server", "verification-table", "db.numbers");
        assertThat(services.verify(services.add(new IcebergRestCatalogService(), properties))
                        .getLast()
                        .getExplanation())
                .contains("/gone-");
    }

    @Test
    void asksForVendedCredentialsUnlessToldNotTo() {
        assertThat(delegation(Map.of(), Map.of())).containsOnly("vended-credentials");
        assertThat(delegation(Map.of("access-delegation", "none"), Map.of())).containsOnly("");
        for (String off : List.of("", "none", "false")) {
            assertThat(delegation(Map.of(), Map.of("header.x-iceberg-access-delegation", off)))
                    .containsOnly("");
        }
    }

    private List<String> delegation(Map<String, String> properties, Map<String, String> overrides) {
        proxy.injectNext();
        try (OpenCatalog catalog = IcebergCatalogFactory.open(service(properties), overrides)) {
            catalog.load(NUMBERS);
        }
        return proxy.requests().stream()
                .map(request -> request.header("X-Iceberg-Access-Delegation").orElse(""))
                .toList();
    }

    @Test
    void sendsTheWarehouseAndTheServicesHeaders() {
        open(Map.of("warehouse-location", "sales & more", "header.Realm", "north"))
                .close();
        assertThat(server.requests()).singleElement().satisfies(request -> {
            assertThat(request.query()).isEqualTo("warehouse=sales%20%26%20more");
            assertThat(request.headers()).containsEntry("Realm", "north");
        });
    }

    @Test
    void signsWithSigV4ForTheServicesIdentityAlone() throws Exception {
        Map<String, String> sigV4 = Map.of(
                "authentication",
                "sigv4",
                "aws-credentials",
                "access-key",
                "aws-access-key-id",
                "KEY",
                "aws-secret-access-key",
                SECRET,
                "aws-session-token",
                "session",
                "aws-region",
                "eu-west-1");
        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                service(sigV4), Map.of("client.region", "us-east-2", "s3.access-key-id", "OTHER"))) {
            catalog.load(NUMBERS);
        }
        RestCatalogServer.Request request = server.requests().getLast();
        String time = request.headers().get("X-Amz-Date");
        String scope = time.substring(0, 8) + "/eu-west-1/glue/aws4_request";
        List<String> signed = List.of("host", "x-amz-content-sha256", "x-amz-date", "x-amz-security-token");
        String headers = signed.stream()
                .map(name -> name + ":" + request.headers().get(name) + "\n")
                .collect(Collectors.joining());
        String canonical = String.join(
                "\n", "GET", request.path(), request.query(), headers, String.join(";", signed), sha256(""));
        byte[] key = ("AWS4" + SECRET).getBytes(StandardCharsets.UTF_8);
        for (String part : (scope.replace('/', '|') + "|"
                        + String.join("\n", "AWS4-HMAC-SHA256", time, scope, sha256(canonical)))
                .split("\\|")) {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            key = mac.doFinal(part.getBytes(StandardCharsets.UTF_8));
        }
        assertThat(request.headers().get("Authorization"))
                .contains("Credential=KEY/" + scope)
                .endsWith("Signature=" + HexFormat.of().formatHex(key));
        services.runner()
                .assertNotValid(services.add(
                        new IcebergRestCatalogService(),
                        Map.of("catalog-uri", proxy.uri(), "authentication", "sigv4")));
    }

    private static String sha256(String text) throws Exception {
        return HexFormat.of()
                .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
    }

    @Test
    void goesThroughAProxyThatWantsAPassword() {
        proxy.inject(request -> request.header("Proxy-Authorization").equals(Optional.of("Basic dXNlcjpwYXNz"))
                ? Fault.NONE
                : Fault.status(407, "Proxy-Authenticate: Basic realm=\"proxy\""));
        String proxies = services.enable(new Proxies(Proxy.Type.HTTP, proxy.port()), Map.of())
                .getIdentifier();
        try (OpenCatalog catalog = open(Map.of("catalog-uri", server.uri(), "proxy-configuration-service", proxies))) {
            catalog.load(NUMBERS);
        }
        assertThat(proxy.requests().getLast().line())
                .startsWith("GET " + server.uri() + "/v1/namespaces/db/tables/numbers");
    }

    @Test
    void refusesASocksProxyRatherThanGoAroundIt() {
        String socks = services.enable(new Proxies(Proxy.Type.SOCKS, proxy.port()), Map.of())
                .getIdentifier();
        ControllerService service = services.add(
                new IcebergRestCatalogService(),
                Map.of("catalog-uri", server.uri(), "proxy-configuration-service", socks));
        assertThat(services.verify(service).getFirst().getExplanation()).contains("SOCKS");
        assertThat(server.requests()).isEmpty();
    }

    static final class Proxies extends AbstractControllerService implements ProxyConfigurationService {
        private final ProxyConfiguration configuration = new ProxyConfiguration();

        Proxies(Proxy.Type type, int port) {
            configuration.setProxyType(type);
            configuration.setProxyServerHost("127.0.0.1");
            configuration.setProxyServerPort(port);
            configuration.setProxyUserName("user");
            configuration.setProxyUserPassword("pass");
        }

        @Override
        public ProxyConfiguration getConfiguration() {
            return configuration;
        }
    }

    @Test
    void trustsTheCertificatesOfItsSslContextAndNoOthers() throws Exception {
        SSLContext tls = LoopbackCertificate.in(folder).context();
        try (RestCatalogServer secure = new RestCatalogServer(warehouse.catalog(), tls)) {
            assertFails(
                    ErrorKind.CONFIGURATION, "SSL Context Service", () -> open(Map.of("catalog-uri", secure.uri())));
            String certificates =
                    services.enable(new Certificates(tls), Map.of()).getIdentifier();
            try (OpenCatalog catalog = open(Map.of("catalog-uri", secure.uri(), "ssl-context-service", certificates))) {
                assertThat(catalog.load(NUMBERS).schema().sameSchema(SCHEMA)).isTrue();
            }
        }
    }

    static final class Certificates extends AbstractControllerService implements SSLContextProvider {
        private final SSLContext context;

        Certificates(SSLContext context) {
            this.context = context;
        }

        @Override
        public SSLContext createContext() {
            return context;
        }

        @Override
        public Optional<X509ExtendedKeyManager> createKeyManager() {
            throw new UnsupportedOperationException();
        }

        @Override
        public X509TrustManager createTrustManager() {
            throw new UnsupportedOperationException();
        }
    }

    private Map<String, String> client(String secret) {
        return Map.of("authentication", "client-credentials", "client-id", "nifi:reader", "client-secret", secret);
    }

    private Map<String, String> provider(Supplier<String> tokens) {
        return Map.of(
                "authentication",
                "token-provider",
                "token-provider",
                services.enable(new Provider(tokens), Map.of()).getIdentifier());
    }

    private IcebergCatalogService service(Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(Map.of("catalog-uri", proxy.uri() + "/"));
        all.putAll(properties);
        return services.enable(new IcebergRestCatalogService(), all);
    }

    private OpenCatalog open(Map<String, String> properties) {
        return IcebergCatalogFactory.open(service(properties), QUICK_RETRIES);
    }
}
