package org.apache.nifi.processors.iceberg.service;

import static org.apache.nifi.processors.iceberg.service.Stores.NUMBERS;
import static org.apache.nifi.processors.iceberg.service.Stores.assertEveryRowOnce;
import static org.apache.nifi.processors.iceberg.service.Stores.assertFails;
import static org.apache.nifi.processors.iceberg.testing.Services.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.catalog.source.ReadCatalogService;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.AzuriteServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MotoServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.testing.Views;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One suite for each pairing of a catalog and a store. */
@ExtendWith(Stores.Resolver.class)
class EveryCatalogTest {
    private final Services services = new Services();
    private final List<AutoCloseable> opened = new ArrayList<>();
    private final Stores stores;
    private StoredWarehouse warehouse;

    enum Kind {
        REST_VENDING_S3,
        REST_VENDING_ADLS,
        REST_WITH_S3_KEYS,
        HADOOP_S3,
        HADOOP_ADLS,
        HADOOP_KEY_ADLS,
        HADOOP_HDFS,
        JDBC_URL,
        JDBC_POOL,
        GLUE
    }

    static final class Pool extends AbstractControllerService implements DBCPService {
        private final String url;

        Pool(String url) {
            this.url = url;
        }

        @Override
        public Connection getConnection() {
            try {
                // SQLite refuses any change through this connection.
                return DriverManager.getConnection(url + "?open_mode=1");
            } catch (SQLException failure) {
                throw new ProcessException(failure);
            }
        }
    }

    EveryCatalogTest(Stores stores) {
        this.stores = stores;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable resource : opened.reversed()) {
            resource.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void readsEveryRowUnderANameInAnyCase(Kind kind) {
        OpenCatalog catalog = open(kind);
        catalog.probe();
        assertEveryRowOnce(catalog.load(TableIdentifier.of("DB", "Numbers")));
    }

    @ParameterizedTest
    @EnumSource
    void saysWhatIsThereInPlaceOfAMissingTable(Kind kind) {
        OpenCatalog catalog = open(kind);
        for (String name : List.of("nothing", "history")) {
            assertThat(assertFails(
                            ErrorKind.CONFIGURATION,
                            "db." + name + ": Table does not exist",
                            () -> catalog.load(TableIdentifier.of("db", name))))
                    .contains("numbers");
        }
        assertFails(
                ErrorKind.CONFIGURATION,
                "Table does not exist",
                () -> catalog.load(TableIdentifier.of("nowhere", "numbers")));
    }

    @ParameterizedTest
    @EnumSource
    void refusesToChooseBetweenNamesThatDifferInCase(Kind kind) {
        OpenCatalog catalog = open(kind);
        for (String name : List.of("Twin", "twiN")) {
            TableIdentifier twin = TableIdentifier.of("twins", name);
            if (!warehouse.catalog().tableExists(twin)) {
                warehouse.createNumbers(twin, 0, 1);
                warehouse.publishAsHadoopTable(twin);
            }
            if (kind == Kind.GLUE) {
                stores.moto().server().enter(warehouse, twin);
            }
            assertThat(catalog.load(twin).location()).endsWith(name);
        }
        assertFails(ErrorKind.CONFIGURATION, "Twin and twiN", () -> catalog.load(TableIdentifier.of("twins", "twin")));
    }

    @ParameterizedTest
    @EnumSource
    void readsRangesAndTellsWhereAFileEnds(Kind kind) throws IOException {
        Table table = open(kind).load(NUMBERS);
        String location = table.currentSnapshot().manifestListLocation();
        byte[] content = warehouse.content(location);
        InputFile file = table.io().newInputFile(location);
        assertThat(file.getLength()).isEqualTo(content.length);
        assertReadsRanges(file, content);
        // Nobody asks for this one's length, so its bytes are not at hand.
        assertReadsRanges(table.io().newInputFile(location, content.length), content);
        InputFile missing = table.io().newInputFile(location + ".gone", 10);
        assertThat(missing.exists()).isFalse();
        assertFails(
                ErrorKind.DATA, location + ".gone", () -> missing.newStream().read());
    }

    @ParameterizedTest
    @EnumSource
    void showsItsNamespacesTablesAndViews(Kind kind) {
        OpenCatalog catalog = open(kind);
        boolean hasViews = kind.name().matches("REST.*|JDBC.*");
        TableIdentifier view = TableIdentifier.of("db", "report");
        if (hasViews) {
            Views.create((ViewCatalog) warehouse.catalog(), view, "SELECT 1");
        }

        assertThat(catalog.show(CatalogEntry.NAMESPACE, Namespace.empty()))
                .extracting(TableIdentifier::name)
                .contains("db");
        assertThat(catalog.show(CatalogEntry.NAMESPACE, Namespace.of("db"))).isEmpty();
        assertThat(catalog.show(CatalogEntry.TABLE, Namespace.of("DB")))
                .contains(NUMBERS)
                .noneMatch(name -> hasViews && name.equals(view));
        assertThat(catalog.show(CatalogEntry.VIEW, Namespace.of("db"))).isEqualTo(hasViews ? List.of(view) : List.of());
        assertThat(catalog.findView(view).map(ViewMetadata::currentVersionId))
                .isEqualTo(Optional.of(1).filter(id -> hasViews));
        assertThat(catalog.findView(NUMBERS)).isEmpty();
    }

    private static void assertReadsRanges(InputFile file, byte[] content) throws IOException {
        try (SeekableInputStream stream = file.newStream()) {
            byte[] part = new byte[100];
            ((RangeReadable) stream).readFully(50, part);
            assertThat(part).isEqualTo(Arrays.copyOfRange(content, 50, 150));
            ((RangeReadable) stream).readTail(part);
            assertThat(part).isEqualTo(Arrays.copyOfRange(content, content.length - 100, content.length));
            for (int position : new int[] {700, 900, 3, content.length - 1}) {
                stream.seek(position);
                assertThat((byte) stream.read()).isEqualTo(content[position]);
            }
            assertThat(stream.read()).isEqualTo(-1);
            for (long start : new long[] {content.length - 1, content.length, content.length + 1}) {
                assertThatThrownBy(() -> ((RangeReadable) stream).readFully(start, part))
                        .isInstanceOf(EOFException.class);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void verifiesStepByStep(Kind kind) {
        ControllerService service = service(kind);
        services.runner().disableControllerService(service);
        assertThat(outcomes(service)).containsExactly(Outcome.SUCCESSFUL, Outcome.SKIPPED, Outcome.SKIPPED);
        services.runner().setProperty(service, "verification-table", "db.nothing");
        assertThat(outcomes(service)).containsExactly(Outcome.SUCCESSFUL, Outcome.FAILED, Outcome.SKIPPED);
        services.runner().setProperty(service, "verification-table", "db.numbers");
        assertThat(outcomes(service)).containsExactly(Outcome.SUCCESSFUL, Outcome.SUCCESSFUL, Outcome.SUCCESSFUL);
    }

    @ParameterizedTest
    @EnumSource
    void showsNoSecretThroughTheBaseInterfaceOrAsText(Kind kind) {
        ReadCatalogService service = service(kind);
        assertThat(service.getCatalogType().name()).isEqualTo(kind.name().startsWith("REST") ? "REST" : "HADOOP");
        assertThat(service.getConfigFilePaths()).isEmpty();
        assertThat(service.getCatalogProperties() + " " + service.getCatalogSettings()
                        + service.getCatalogSettings().source())
                .doesNotContain("secret-", "sig=");
    }

    private List<Outcome> outcomes(ControllerService service) {
        return services.verify(service).stream()
                .map(ConfigVerificationResult::getOutcome)
                .toList();
    }

    private OpenCatalog open(Kind kind) {
        return kept(IcebergCatalogFactory.open(service(kind), Stores.QUICK_RETRIES));
    }

    private ReadCatalogService service(Kind kind) {
        boolean adls = kind.name().endsWith("ADLS");
        warehouse = (adls ? stores.adls() : kind == Kind.HADOOP_HDFS ? stores.hdfs() : stores.s3()).warehouse();
        Map<String, String> hadoop = Map.of("warehouse-location", warehouse.location() + "/");
        return switch (kind) {
            case REST_VENDING_S3 ->
                rest(Map.of(), server -> {
                    server.configureTables(stores.s3().server().address());
                    server.vend(
                            RestCatalogServer.Delivery.STORAGE_CREDENTIALS,
                            "s3://warehouse",
                            stores.s3().server()::temporaryCredentials);
                });
            case REST_VENDING_ADLS ->
                rest(Map.of(), server -> {
                    server.configureTables(Map.of(
                            "adls.connection-string.tables",
                            stores.adls().server().endpoint()));
                    server.vend(
                            RestCatalogServer.Delivery.TABLE_CONFIG,
                            "",
                            () -> Map.of("adls.sas-token.tables.dfs.core.windows.net", sasToken()));
                });
            case REST_WITH_S3_KEYS -> rest(s3(), server -> {});
            case HADOOP_S3 ->
                services.enable(
                        new IcebergHadoopCatalogService(), with(s3(), "warehouse-location", warehouse.location()));
            case HADOOP_ADLS ->
                services.enable(
                        new IcebergHadoopCatalogService(),
                        with(
                                hadoop,
                                "adls-account",
                                AzuriteServer.ACCOUNT,
                                "adls-sas-token",
                                "?" + sasToken(),
                                "adls-endpoint",
                                stores.adls().server().endpoint()));
            case HADOOP_KEY_ADLS ->
                services.enable(
                        new IcebergHadoopCatalogService(),
                        with(
                                hadoop,
                                "adls-account",
                                AzuriteServer.ACCOUNT,
                                "adls-account-key",
                                stores.adls().server().accountKey(),
                                "adls-endpoint",
                                stores.adls().server().endpoint()));
            case HADOOP_HDFS -> services.enable(new IcebergHadoopCatalogService(), hadoop);
            case JDBC_URL ->
                services.enable(
                        new IcebergJdbcCatalogService(),
                        with(
                                s3(),
                                "catalog-name",
                                "lake",
                                "connection-source",
                                "url",
                                "database-url",
                                warehouse.databaseUrl()));
            case JDBC_POOL ->
                services.enable(
                        new IcebergJdbcCatalogService(),
                        with(
                                s3(),
                                "catalog-name",
                                "lake",
                                "connection-pool",
                                services.enable(new Pool(warehouse.databaseUrl()), Map.of())
                                        .getIdentifier()));
            case GLUE -> {
                MotoServer moto = stores.moto().server();
                moto.enter(warehouse, NUMBERS);
                yield services.enable(new IcebergGlueCatalogService(), with(s3(), "glue-endpoint", moto.endpoint()));
            }
        };
    }

    private ReadCatalogService rest(Map<String, String> properties, Consumer<RestCatalogServer> setUp) {
        RestCatalogServer server = kept(new RestCatalogServer(warehouse.catalog()));
        setUp.accept(server);
        return services.enable(new IcebergRestCatalogService(), with(properties, "catalog-uri", server.uri()));
    }

    private Map<String, String> s3() {
        return stores.s3Properties(stores.s3().server().endpoint());
    }

    private String sasToken() {
        return stores.adls().server().sasToken(Duration.ofHours(1));
    }

    private <T extends AutoCloseable> T kept(T resource) {
        opened.add(resource);
        return resource;
    }
}
