package org.apache.nifi.processors.iceberg.service;

import static org.apache.nifi.processors.iceberg.service.Stores.NUMBERS;
import static org.apache.nifi.processors.iceberg.service.Stores.QUICK_RETRIES;
import static org.apache.nifi.processors.iceberg.service.Stores.assertEveryRowOnce;
import static org.apache.nifi.processors.iceberg.service.Stores.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processors.iceberg.catalog.CatalogOverrides;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.catalog.jdbc.JdbcSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.fixtures.storage.Fault;
import org.apache.nifi.processors.iceberg.fixtures.storage.FaultProxy;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MotoServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of service makes of settings that are wrong, and of catalogs that are untidy. */
@ExtendWith(Stores.Resolver.class)
class CatalogSettingsTest {
    private static final Schema SCHEMA = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

    private final Services services = new Services();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "uri",
                " URI",
                "warehouse",
                "prefix",
                "token",
                "credential",
                "scope",
                "oauth2-server-uri",
                "rest.auth.type",
                "rest.sigv4-enabled",
                "rest.client.proxy.hostname",
                "rest.client.tls.configurer-impl",
                "header.Authorization",
                "header.Host",
                "catalog-impl",
                "metrics-reporter-impl",
                "s3.client-factory-impl",
                "client.factory",
                "client.credentials-provider",
                "adls.token-credential-provider",
                "client.refresh-credentials-endpoint",
                "s3.signer.uri",
                "hadoop.fs.hdfs.impl",
                "jdbc.user",
                "glue.endpoint"
            })
    void anOverrideCannotRedirectOrLoadAClass(String name) {
        assertThat(CatalogOverrides.refusal(name)).get().asString().contains(name);
        assertFails(
                ErrorKind.CONFIGURATION, name, () -> IcebergCatalogFactory.open(hadoop(Map.of()), Map.of(name, "x")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "io-impl",
                "s3.endpoint",
                "s3.path-style-access",
                "client.region",
                "client.credentials",
                "s3.session-token",
                "adls.sas-token.account",
                "adls.token",
                "header.X-Iceberg-Access-Delegation",
                "scan-planning-mode",
                "rest.client.socket-timeout-ms"
            })
    void anOverrideCanSetStorage(String name) {
        assertThat(CatalogOverrides.refusal(name)).isEmpty();
    }

    @Test
    void namesAPropertyWhoseValueIsWrong() {
        assertFails(
                ErrorKind.CONFIGURATION,
                "io-impl cannot be a.B",
                () -> IcebergCatalogFactory.open(hadoop(Map.of()), Map.of("io-impl", "a.B")));
        assertFails(
                ErrorKind.CONFIGURATION,
                "retry.max-retries",
                () -> IcebergCatalogFactory.open(hadoop(Map.of()), Map.of("retry.max-retries", "-1")));
        services.runner()
                .assertNotValid(services.add(
                        new IcebergRestCatalogService(), Map.of("catalog-uri", "http://127.0.0.1:1", "token", "t")));
        services.runner()
                .assertNotValid(services.add(new IcebergRestCatalogService(), Map.of("catalog-uri", "127.0.0.1:1")));
        services.runner()
                .assertNotValid(services.add(new IcebergGlueCatalogService(), Map.of("aws-region", "eu-west-1")));
    }

    @Test
    void opensAVendorsHadoopCatalogAndNamesWhatAHiveOneLacks() {
        Warehouse warehouse = new Warehouse(folder);
        Table table = warehouse.create(NUMBERS.name(), SCHEMA);
        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                new VendorService("HADOOP", Map.of("WAREHOUSE_LOCATION", warehouse.location())), Map.of())) {
            assertThat(catalog.load(NUMBERS).uuid()).isEqualTo(table.uuid());
        }
        assertFails(
                ErrorKind.CONFIGURATION,
                "Set Metastore URIs",
                () -> IcebergCatalogFactory.open(new VendorService("HIVE", Map.of()), Map.of()));
        assertFails(
                ErrorKind.CONFIGURATION,
                "CATALOG_URI",
                () -> IcebergCatalogFactory.open(new VendorService("REST", Map.of()), Map.of()));
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"1", "3\n", "v2.gz.metadata.json", "", "junk"})
    void findsTheNewestVersionWhenTheHintLags(String hint) throws IOException {
        Table table = new Warehouse(folder).create(NUMBERS.name(), SCHEMA);
        table.updateProperties().set("write.metadata.compression-codec", "gzip").commit();
        table.updateProperties().set("version", "newest").commit();
        Path file = folder.resolve("db/numbers/metadata/version-hint.text");
        Files.delete(file);
        if (hint != null) {
            Files.writeString(file, hint);
        }
        try (OpenCatalog catalog = IcebergCatalogFactory.open(hadoop(Map.of()), Map.of())) {
            assertThat(catalog.load(NUMBERS).properties()).containsEntry("version", "newest");
        }
    }

    @Test
    void staysInsideAWarehouseThatExists() {
        new Warehouse(folder).create(NUMBERS.name(), SCHEMA);
        try (OpenCatalog inner = IcebergCatalogFactory.open(
                        hadoop(Map.of("warehouse-location", folder + "/db/numbers")), Map.of());
                OpenCatalog absent =
                        IcebergCatalogFactory.open(hadoop(Map.of("warehouse-location", folder + "/absent")), Map.of());
                OpenCatalog foreign = IcebergCatalogFactory.open(
                        hadoop(Map.of("warehouse-location", "tape://warehouse")), Map.of())) {
            assertFails(
                    ErrorKind.CONFIGURATION, "cannot be a name", () -> inner.load(TableIdentifier.of("..", "numbers")));
            assertFails(
                    ErrorKind.CONFIGURATION, "cannot be a name", () -> inner.load(TableIdentifier.of("../numbers")));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "warehouse folder " + folder + "/absent does not exist",
                    () -> absent.load(NUMBERS));
            assertFails(ErrorKind.UNSUPPORTED, "tape://warehouse", foreign::probe);
        }
    }

    @Test
    void refusesATableThatItCannotRead() throws IOException {
        Warehouse warehouse = new Warehouse(folder);
        warehouse.create("newer", SCHEMA, PartitionSpec.unpartitioned(), Map.of("format-version", "4"));
        warehouse.create(
                "encrypted",
                SCHEMA,
                PartitionSpec.unpartitioned(),
                Map.of("format-version", "3", "encryption.key-id", "k"));
        try (OpenCatalog catalog = IcebergCatalogFactory.open(hadoop(Map.of()), Map.of())) {
            assertFails(
                    ErrorKind.UNSUPPORTED, "format version 4", () -> catalog.load(TableIdentifier.of("db", "newer")));
            assertFails(ErrorKind.UNSUPPORTED, "encryption", () -> catalog.load(TableIdentifier.of("db", "encrypted")));
        }
    }

    @Test
    @ExtendWith(Stores.Resolver.class)
    void findsHdfsThroughConfigurationFiles(Stores stores) throws IOException {
        String property =
                "<configuration><property><name>fs.defaultFS</name><value>%s</value></property></configuration>";
        Path site = Files.writeString(
                folder.resolve("core-site.xml"),
                property.formatted(stores.hdfs().server().root()));
        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                hadoop(Map.of("warehouse-location", "/", "hadoop-config-resources", site.toString())), Map.of())) {
            assertEveryRowOnce(catalog.load(NUMBERS));
        }
    }

    @Test
    void createsNothingInADatabaseAndSkipsViews() throws Exception {
        Path empty = Files.createFile(folder.resolve("empty.db"));
        try (OpenCatalog catalog = jdbc("lake", "jdbc:sqlite:" + empty)) {
            assertFails(ErrorKind.CONFIGURATION, "iceberg_tables", catalog::probe);
        }
        assertThat(empty).isEmptyFile();
        try (StoredWarehouse warehouse = new StoredWarehouse(folder, "/nowhere", (location, content) -> {});
                OpenCatalog catalog = jdbc("lake", warehouse.databaseUrl());
                OpenCatalog misnamed = jdbc("pond", warehouse.databaseUrl())) {
            warehouse.catalog().createNamespace(NUMBERS.namespace());
            warehouse
                    .catalog()
                    .buildView(NUMBERS)
                    .withSchema(SCHEMA)
                    .withDefaultNamespace(NUMBERS.namespace())
                    .withQuery("spark", "SELECT 1")
                    .create();
            assertFails(ErrorKind.CONFIGURATION, "Table does not exist", () -> catalog.load(NUMBERS));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "Table does not exist",
                    () -> catalog.load(TableIdentifier.of("db", "' OR '1' = '1")));
            assertFails(ErrorKind.CONFIGURATION, "'pond'. It has lake", () -> misnamed.load(NUMBERS));
        }
        assertThat(services.verify(services.add(
                        new IcebergJdbcCatalogService(),
                        Map.of("catalog-name", "a", "connection-source", "url", "database-url", "jdbc:none:"))))
                .first()
                .extracting(ConfigVerificationResult::getExplanation)
                .asString()
                .contains("Driver Locations");
    }

    @ParameterizedTest
    @CsvSource({"08001,TRANSIENT,6", "28P01,CONFIGURATION,1"})
    void retriesADatabaseThatIsDownButNotOneThatRefuses(String state, ErrorKind kind, int attempts) {
        AtomicInteger connects = new AtomicInteger();
        CatalogSource source = new JdbcSource(
                "lake",
                () -> {
                    connects.incrementAndGet();
                    throw new ProcessException(new SQLException("No entry with hunter2", state));
                },
                List.of("hunter2"));
        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                new CatalogSettings(source, QUICK_RETRIES), Map.of(), Cancellation.NEVER, Monitor.NONE)) {
            assertThat(assertFails(kind, "The catalog's database", catalog::probe))
                    .doesNotContain("hunter2");
        }
        assertThat(connects).hasValue(attempts);
    }

    @Test
    void tellsWhatGlueObjectsTo(Stores stores) {
        MotoServer glue = stores.moto().server();
        TableIdentifier hiveTable = TableIdentifier.of("hive", "plain");
        glue.enter(hiveTable, Map.of());
        try (FaultProxy proxy = new FaultProxy(glue.port());
                OpenCatalog catalog = glue(proxy.uri(), "RIGHT-KEY");
                OpenCatalog stranger = glue(proxy.uri(), "WRONG-KEY")) {
            proxy.injectNext(
                    new Fault.Answer(400, List.of(), "{\"__type\": \"ThrottlingException\"}"),
                    Fault.DROP,
                    Fault.status(500),
                    Fault.status(200),
                    new Fault.Answer(200, List.of(), "{\"Table\": {\"Na"));
            assertFails(ErrorKind.CONFIGURATION, "not an Iceberg table", () -> catalog.load(hiveTable));
            assertThat(proxy.requests()).hasSize(6);
            assertFails(ErrorKind.CONFIGURATION, "one database", () -> catalog.load(TableIdentifier.of("a", "b", "c")));
            proxy.inject(request -> request.head().contains("Credential=WRONG-KEY/")
                    ? new Fault.Answer(400, List.of(), "{\"__type\": \"UnrecognizedClientException\"}")
                    : Fault.NONE);
            catalog.probe();
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "The Glue catalog refused the request: HTTP 400 UnrecognizedClientException",
                    stranger::probe);
        }
    }

    private OpenCatalog glue(String endpoint, String key) {
        Map<String, String> properties = Map.of(
                "glue-endpoint",
                endpoint,
                "aws-region",
                MinioServer.REGION,
                "aws-credentials",
                "access-key",
                "aws-access-key-id",
                key,
                "aws-secret-access-key",
                "secret");
        return IcebergCatalogFactory.open(services.enable(new IcebergGlueCatalogService(), properties), QUICK_RETRIES);
    }

    private OpenCatalog jdbc(String name, String url) {
        Map<String, String> properties = Map.of("catalog-name", name, "connection-source", "url", "database-url", url);
        return IcebergCatalogFactory.open(services.enable(new IcebergJdbcCatalogService(), properties), Map.of());
    }

    private IcebergCatalogService hadoop(Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(Map.of("warehouse-location", folder.toString()));
        all.putAll(properties);
        return services.enable(new IcebergHadoopCatalogService(), all);
    }

    @Test
    void neverFallsBackToAVersionBeforeTheHint() throws IOException {
        new Warehouse(folder)
                .create(NUMBERS.name(), SCHEMA)
                .updateProperties()
                .set("version", "newest")
                .commit();
        Files.delete(folder.resolve("db/numbers/metadata/v2.metadata.json"));
        try (OpenCatalog catalog = IcebergCatalogFactory.open(hadoop(Map.of()), Map.of())) {
            assertThatThrownBy(() -> catalog.load(NUMBERS))
                    .hasMessageContaining("names version 2, whose metadata file is missing")
                    .hasFieldOrPropertyWithValue("kind", ErrorKind.DATA);
        }
    }
}
