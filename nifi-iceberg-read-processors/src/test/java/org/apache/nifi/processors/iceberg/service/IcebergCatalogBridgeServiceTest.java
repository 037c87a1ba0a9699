package org.apache.nifi.processors.iceberg.service;

import static org.apache.nifi.processors.iceberg.service.Stores.NUMBERS;
import static org.apache.nifi.processors.iceberg.service.Stores.QUICK_RETRIES;
import static org.apache.nifi.processors.iceberg.service.Stores.assertEveryRowOnce;
import static org.apache.nifi.processors.iceberg.service.Stores.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.storage.AzuriteServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.testing.Views;
import org.apache.nifi.services.iceberg.IcebergCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The bridge within one class loader. An end-to-end test has another NAR's Iceberg behind it. */
class IcebergCatalogBridgeServiceTest {
    private final Services services = new Services();
    private final Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger loads = new AtomicInteger();

    @TempDir
    Path folder;

    private StoredWarehouse warehouse;

    /** Carries an HTTP status, as the exceptions of cloud SDKs do. */
    public static final class CloudException extends RuntimeException {
        private final int status;

        CloudException(int status) {
            super("Status " + status);
            this.status = status;
        }

        public int statusCode() {
            return status;
        }
    }

    private final class NiFiCatalog extends AbstractControllerService implements IcebergCatalog {
        @Override
        public Catalog getCatalog() {
            JdbcCatalog catalog = new JdbcCatalog(properties -> failingFileIO(), null, false) {
                @Override
                public Table loadTable(TableIdentifier name) {
                    loads.incrementAndGet();
                    return super.loadTable(name);
                }
            };
            catalog.initialize(
                    StoredWarehouse.CATALOG_NAME,
                    Map.of(
                            "uri",
                            warehouse.databaseUrl(),
                            "warehouse",
                            warehouse.location(),
                            "jdbc.schema-version",
                            "V1"));
            return catalog;
        }

        private ReadOnlyFileIO failingFileIO() {
            return location -> {
                RuntimeException failure = location.endsWith(".json") ? null : failures.poll();
                if (failure != null) {
                    throw failure;
                }
                return new InMemoryInputFile(location, warehouse.content(location));
            };
        }
    }

    @BeforeEach
    void createTable() {
        warehouse = new StoredWarehouse(folder, "vault://warehouse", (location, content) -> {});
        warehouse.createNumbers(NUMBERS, Stores.FILES, Stores.ROWS_PER_FILE);
    }

    @AfterEach
    void closeWarehouse() {
        warehouse.close();
    }

    @Test
    void findsTheOtherServicesViews() {
        TableIdentifier view = TableIdentifier.of("db", "report");
        Views.create(warehouse.catalog(), view, "SELECT 1");
        try (OpenCatalog catalog = open()) {
            assertThat(catalog.show(CatalogEntry.VIEW, view.namespace())).containsExactly(view);
            assertThat(catalog.findView(view).orElseThrow().schema().columns()).hasSize(1);
            assertThat(catalog.findView(NUMBERS)).isEmpty();
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "db.numbers.files",
                    () -> catalog.load(TableIdentifier.of("db", "numbers", "files")));
        }
    }

    @Test
    void readsStorageThatOnlyTheOtherServiceKnows() {
        try (OpenCatalog catalog = open()) {
            catalog.probe();
            Table table = catalog.load(TableIdentifier.of("Db", "NUMBERS"));
            assertEveryRowOnce(table);
            assertFails(
                    ErrorKind.DATA,
                    "vault://gone",
                    () -> table.io().newInputFile("vault://gone").getLength());
            assertFails(
                    ErrorKind.CONFIGURATION, "holds numbers", () -> catalog.load(TableIdentifier.of("db", "nothing")));
        }
    }

    @Test
    void retriesAnOutageAndLoadsTheTableAgainAfterARefusal() {
        try (OpenCatalog catalog = open()) {
            Table table = catalog.load(NUMBERS);
            failures.addAll(List.of(
                    new CloudException(503),
                    new UncheckedIOException(new SocketException("Reset")),
                    new CloudException(403)));
            assertEveryRowOnce(table);
            assertThat(loads).hasValue(2);
            failures.addAll(List.of(new CloudException(403), new CloudException(403)));
            assertFails(
                    ErrorKind.CONFIGURATION,
                    "The storage refused the request: Status 403",
                    () -> assertEveryRowOnce(table));
        }
    }

    @Test
    void renewsAGcsTokenWhoseRefusalIsAPlainIoException() {
        try (OpenCatalog catalog = open()) {
            Table table = catalog.load(NUMBERS);
            failures.add(new UncheckedIOException(new IOException("Failed to read: HTTP 401 Unauthorized")));

            assertEveryRowOnce(table);

            assertThat(loads).hasValue(2);
        }
    }

    /** Has the name of Iceberg's class. It serves the other service its metadata, and nobody any other file. */
    public record ADLSFileIO(StoredWarehouse files, Map<String, String> properties) implements ReadOnlyFileIO {
        @Override
        public InputFile newInputFile(String location) {
            assertThat(location).endsWith(".metadata.json");
            return new InMemoryInputFile(location, files.content(location));
        }
    }

    @Test
    @ExtendWith(Stores.Resolver.class)
    void readsAdlsByItselfWithTheVendedSignature(Stores stores) {
        Stores.Lake<AzuriteServer> adls = stores.adls();
        Queue<Duration> lifetimes = new ArrayDeque<>(List.of(Duration.ofHours(-1), Duration.ofHours(1)));
        final class Vending extends AbstractControllerService implements IcebergCatalog {
            @Override
            public Catalog getCatalog() {
                Map<String, String> vended = Map.of(
                        "adls.sas-token.tables.dfs.core.windows.net",
                                adls.server().sasToken(lifetimes.remove()),
                        "adls.connection-string.tables", adls.server().endpoint());
                JdbcCatalog catalog =
                        new JdbcCatalog(properties -> new ADLSFileIO(adls.warehouse(), vended), null, false);
                catalog.initialize(
                        StoredWarehouse.CATALOG_NAME,
                        Map.of(
                                "uri",
                                adls.warehouse().databaseUrl(),
                                "warehouse",
                                adls.warehouse().location()));
                return catalog;
            }
        }
        String vending = services.enable(new Vending(), Map.of()).getIdentifier();

        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                services.enable(new IcebergCatalogBridgeService(), Map.of("iceberg-catalog", vending)),
                QUICK_RETRIES)) {
            assertEveryRowOnce(catalog.load(NUMBERS));
        }
    }

    @Test
    void acceptsNoOtherKindOfService() {
        String other =
                services.enable(new VendorService("HADOOP", Map.of()), Map.of()).getIdentifier();
        services.runner()
                .assertNotValid(services.add(new IcebergCatalogBridgeService(), Map.of("iceberg-catalog", other)));
    }

    private OpenCatalog open() {
        String catalog = services.enable(new NiFiCatalog(), Map.of()).getIdentifier();
        return IcebergCatalogFactory.open(
                services.enable(new IcebergCatalogBridgeService(), Map.of("iceberg-catalog", catalog)), QUICK_RETRIES);
    }
}
