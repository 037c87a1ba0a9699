package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.apache.hc.core5.io.Closer;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.view.BaseView;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.fixtures.storage.FreePorts;
import org.apache.nifi.processors.iceberg.fixtures.storage.LoopbackCertificate;
import org.apache.nifi.processors.iceberg.fixtures.storage.MetastoreServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Programs;
import org.apache.nifi.processors.iceberg.fixtures.storage.SiteFiles;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.testing.Services;
import org.apache.nifi.processors.iceberg.testing.Views;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real metastore, over TLS. An end-to-end test has one with Kerberos. */
@ExtendWith(Stores.Resolver.class)
class HiveCatalogTest {
    @TempDir
    private static Path folder;

    private static LoopbackCertificate certificate;
    private static MetastoreServer metastore;

    private final Services services = new Services();

    @BeforeAll
    static void start(Stores stores) {
        assumeTrue(Programs.HIVE.isExpected(), Programs.HIVE.notice());
        certificate = LoopbackCertificate.in(folder);
        metastore = new MetastoreServer(folder, null, certificate);
        metastore.enter(
                Stores.NUMBERS,
                "EXTERNAL_TABLE",
                Map.of(
                        "table_type",
                        "ICEBERG",
                        "metadata_location",
                        stores.hdfs().warehouse().metadataLocation(Stores.NUMBERS)));
    }

    @AfterAll
    static void stop() {
        if (metastore != null) {
            metastore.close();
        }
    }

    private OpenCatalog open(Map<String, String> properties) {
        return IcebergCatalogFactory.open(
                services.enable(new IcebergHiveCatalogService(), properties), Stores.QUICK_RETRIES);
    }

    private OpenCatalog openWithTls(String uris) {
        return open(Map.of(
                "metastore-uris",
                uris,
                "ssl-context-service",
                services.enable(new RestCatalogTest.Certificates(certificate.context()), Map.of())
                        .getIdentifier()));
    }

    @Test
    void tellsViewsFromTables(Stores stores) {
        TableIdentifier view = TableIdentifier.of("db", "totals");
        JdbcCatalog files = stores.hdfs().warehouse().catalog();
        Views.create(files, view, "SELECT 1");
        metastore.enter(
                view,
                "VIRTUAL_VIEW",
                Map.of(
                        "table_type",
                        "ICEBERG-VIEW",
                        "metadata_location",
                        ((BaseView) files.loadView(view)).operations().current().metadataFileLocation()));
        try (OpenCatalog catalog = openWithTls("localhost:" + metastore.port())) {
            assertThat(catalog.show(CatalogEntry.VIEW, view.namespace())).containsExactly(view);
            assertThat(catalog.show(CatalogEntry.TABLE, view.namespace())).containsExactly(Stores.NUMBERS);
            assertThat(catalog.findView(view).orElseThrow().schema().columns()).hasSize(1);
        }
    }

    @Test
    void readsUnderANameInAnyCaseAndSaysWhatIsThere() {
        try (OpenCatalog catalog = openWithTls("localhost:" + metastore.port())) {
            catalog.probe();
            Stores.assertEveryRowOnce(catalog.load(TableIdentifier.of("DB", "Numbers")));
            Stores.assertFails(
                    ErrorKind.CONFIGURATION, "holds numbers", () -> catalog.load(TableIdentifier.of("db", "nothing")));
            Stores.assertFails(
                    ErrorKind.CONFIGURATION, "does not exist", () -> catalog.load(TableIdentifier.of("no", "numbers")));
            Stores.assertFails(
                    ErrorKind.CONFIGURATION, "one database", () -> catalog.load(TableIdentifier.of("a", "b", "c")));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "plain, EXTERNAL_TABLE, comment, none, a Hive table in the format TextInputFormat",
        "delta, EXTERNAL_TABLE, spark.sql.sources.provider, delta, a Spark table in the format delta",
        "report, VIRTUAL_VIEW, table_type, ICEBERG-VIEW, a view",
        "elsewhere, EXTERNAL_TABLE, table_type, iceberg, an Iceberg table that another catalog keeps"
    })
    void saysWhatATableIsThatIsNotIcebergs(String name, String type, String parameter, String value, String words) {
        metastore.enter(TableIdentifier.of("others", name), type, Map.of(parameter, value));

        try (OpenCatalog catalog = openWithTls(metastore.uri())) {
            Stores.assertFails(ErrorKind.CONFIGURATION, words, () -> catalog.load(TableIdentifier.of("others", name)));
        }
    }

    @Test
    void takesTheAddressAndTheTrustStoreFromHiveSite() {
        Path site = SiteFiles.write(
                folder.resolve("hive-site.xml"),
                Map.of(
                        "hive.metastore.uris",
                        metastore.uri(),
                        "hive.metastore.use.SSL",
                        "true",
                        "hive.metastore.truststore.path",
                        certificate.keyStore().toString(),
                        "hive.metastore.truststore.password",
                        LoopbackCertificate.PASSWORD,
                        "metastore.catalog.default",
                        "hive"));

        try (OpenCatalog catalog = open(Map.of("hadoop-config-resources", site.toString()))) {
            Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS));
            Stores.assertFails(
                    ErrorKind.CONFIGURATION, "holds numbers", () -> catalog.load(TableIdentifier.of("db", "nothing")));
        }
    }

    @Test
    void goesOnToTheNextServerWhenOneIsDownOrGoesDown() throws IOException {
        List<Socket> relayed = new CopyOnWriteArrayList<>();
        ServerSocket relay = relay(relayed);
        try (OpenCatalog catalog = openWithTls("thrift://localhost:%d, thrift://localhost:%d,%s"
                .formatted(FreePorts.next(), relay.getLocalPort(), metastore.uri()))) {
            catalog.load(Stores.NUMBERS);
            catalog.load(Stores.NUMBERS);
            assertThat(relayed).as("both ends of one connection").hasSize(2);

            relay.close();
            relayed.forEach(Closer::closeQuietly);

            Stores.assertEveryRowOnce(catalog.load(Stores.NUMBERS));
        }
    }

    private static ServerSocket relay(List<Socket> sockets) throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Thread.startVirtualThread(new FutureTask<>(() -> {
            Socket client = listener.accept();
            Socket server = new Socket("127.0.0.1", metastore.port());
            sockets.addAll(List.of(client, server));
            Thread.startVirtualThread(
                    new FutureTask<>(() -> server.getInputStream().transferTo(client.getOutputStream())));
            return client.getInputStream().transferTo(server.getOutputStream());
        }));
        return listener;
    }

    @Test
    void namesTheCauseOfEachWrongSetting() {
        Map<Map<String, String>, String> refusals = Map.of(
                Map.of("metastore-uris", "http://localhost:9083"),
                "not a metastore's address",
                Map.of("metastore-uris", metastore.uri(), "hadoop.metastore.use.SSL", "true"),
                "certificate is not trusted",
                Map.of("metastore-uris", metastore.uri(), "metastore-principal", "hive/_HOST"),
                "Set Kerberos User Service");
        refusals.forEach(
                (properties, words) -> Stores.assertFails(ErrorKind.CONFIGURATION, words, () -> probe(properties)));
        Stores.assertFails(
                ErrorKind.TRANSIENT,
                "without Kerberos and without TLS",
                () -> probe(Map.of("metastore-uris", metastore.uri())));
        services.runner().assertNotValid(services.add(new IcebergHiveCatalogService(), Map.of()));
    }

    private void probe(Map<String, String> properties) {
        try (OpenCatalog catalog = open(properties)) {
            catalog.probe();
        }
    }
}
