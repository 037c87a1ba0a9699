package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.fixtures.storage.FreePorts;
import org.apache.nifi.processors.iceberg.fixtures.storage.HdfsServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.KdcServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.KeytabUser;
import org.apache.nifi.processors.iceberg.fixtures.storage.MetastoreServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Programs;
import org.apache.nifi.processors.iceberg.fixtures.storage.SiteFiles;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Delivery;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.canvas.Service;
import org.apache.nifi.processors.iceberg.rig.demo.HiveDemoCatalog;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Hive Metastore and HDFS with Kerberos, from a NiFi that also has a vendor's catalog service. */
class KerberosIT {
    private static final Duration TICKET_LIFETIME = Duration.ofSeconds(8);
    private static final int ROWS = 3000;

    @TempDir
    private static Path folder;

    private static KdcServer kdc;
    private static HdfsServer hdfs;
    private static MetastoreServer metastore;
    private static StoredWarehouse warehouse;
    private static NiFiServer nifi;
    private static final Map<String, KeytabUser> USERS = new HashMap<>();

    private Group group;

    /** Each user has a database, whose files nobody else may read. */
    @BeforeAll
    static void start() {
        for (Programs program : List.of(Programs.KDC, Programs.HDFS, Programs.HIVE)) {
            assumeTrue(program.isExpected(), program.notice());
        }
        kdc = new KdcServer(folder.resolve("kdc"));
        hdfs = new HdfsServer(folder.resolve("hdfs"), kdc);
        metastore = new MetastoreServer(folder.resolve("metastore"), kdc, null);
        warehouse = metastore.warehouseIn(hdfs);
        for (String name : List.of("alice", "bob")) {
            USERS.put(name, kdc.add(name, TICKET_LIFETIME));
            warehouse.createNumbers(TableIdentifier.of(name, "numbers"), 6, ROWS / 6);
            warehouse.publishAsHadoopTable(TableIdentifier.of(name, "numbers"));
            hdfs.reserve(hdfs.root() + "/" + name, name);
        }
        nifi = NiFiServer.start(
                SharedNiFi.FOLDER.resolve("kerberos"),
                HiveDemoCatalog.withKerberos(
                        NiFiSettings.bare()
                                .withNars(VendorNiFiIT.vendorNar(folder), Artifacts.readNar())
                                .startingQuickly(),
                        kdc,
                        folder));
        nifi.canvas().awaitType("GetIceberg", Artifacts.version());
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable server : Arrays.asList(nifi, warehouse, metastore, hdfs, kdc)) {
            if (server != null) {
                server.close();
            }
        }
    }

    @BeforeEach
    void createGroup(TestInfo test) {
        group = nifi.canvas().newGroup(test.getDisplayName());
    }

    @AfterEach
    void removeGroup() {
        group.close();
    }

    private String user(String name) {
        return group.service("KeytabUserService", USERS.get(name).serviceProperties())
                .enable()
                .id();
    }

    private Service hive(String user) {
        return group.service(
                "IcebergHiveCatalogService",
                Map.of(
                        "metastore-uris", "thrift://localhost:" + FreePorts.next() + "," + metastore.uri(),
                        "hadoop-config-resources", hdfs.siteFile().toString(),
                        "kerberos-user-service", user(user)));
    }

    private Reading reading(Service catalog, String database) {
        return Reading.get(group, catalog, "numbers").with("catalog-namespace", database);
    }

    private static String refusal(Reading reading) {
        reading.processor().runOnce();
        Delivery failure = reading.failures().drain().getFirst();
        assertThat(failure.attribute("iceberg.error.kind")).isEqualTo("configuration");
        return failure.attribute("iceberg.read.error");
    }

    @Test
    void twoUsersReadSideBySideForLongerThanTheirTicketsLast() {
        Map<String, Reading> paused = new HashMap<>();
        Map<String, Reading> repeating = new HashMap<>();
        Map<String, Long> logins = new HashMap<>();
        USERS.forEach((name, user) -> {
            Service catalog = hive(name).enable();
            Reading slow = reading(catalog, name).with("max-rows-per-flowfile", "100");
            slow.output().saver().stop();
            slow.output().queue().backPressure(1);
            paused.put(name, slow);
            repeating.put(name, reading(catalog, name));
            repeating.get(name).processor().runEvery("1 sec").start();
            slow.processor().start();
            slow.await("a full queue", () -> slow.output().queue().size() > 0);
            logins.put(name, kdc.logins(user.getPrincipal()));
        });

        // Hadoop keeps an idle connection, which needs no ticket, for ten seconds.
        Await.pause(TICKET_LIFETIME.multipliedBy(2));

        USERS.forEach((name, user) -> {
            paused.get(name).output().saver().start();
            NumbersFlow.assertEveryRowOnce(paused.get(name).stopAfter(ROWS), ROWS);
            assertThat(repeating.get(name).stopAfter(5L * ROWS))
                    .allSatisfy(read -> NumbersFlow.assertEveryRowOnce(List.of(read), ROWS));
            assertThat(repeating.get(name).failures().drain()).isEmpty();
            assertThat(kdc.logins(user.getPrincipal())).isGreaterThanOrEqualTo(logins.get(name) + 3);
        });
        assertThat(refusal(reading(hive("alice").enable(), "bob"))).contains("Permission denied: user=alice");
        assertThat(refusal(reading(hive("bob").enable(), "alice"))).contains("Permission denied: user=bob");
    }

    @ParameterizedTest
    @ValueSource(strings = {"authentication", "integrity", "privacy"})
    void signsInToTheMetastoreAtEachLevelOfProtection(String level) {
        Service catalog = hive("alice").set("hadoop.hadoop.rpc.protection", level);

        assertThat(catalog.verify().getFirst().outcome()).isEqualTo("SUCCESSFUL");
    }

    @Test
    void aVendorsHiveServiceWorksWithItsFilesAndTheProcessorsUser() {
        Path hiveSite = SiteFiles.write(
                folder.resolve("hive-site.xml"),
                Map.of(
                        "hive.metastore.uris",
                        metastore.uri(),
                        "hive.metastore.sasl.enabled",
                        "true",
                        "hive.metastore.kerberos.principal",
                        MetastoreServer.PRINCIPAL));
        Service vendors = group.service(
                        "VendorCatalogService", Map.of("type", "HIVE", "files", hdfs.siteFile() + "," + hiveSite))
                .enable();

        assertThat(refusal(reading(vendors, "bob"))).contains("needs Kerberos", "Kerberos User Service");
        NumbersFlow.assertEveryRowOnce(
                reading(vendors, "BOB")
                        .with("kerberos-user-service", user("bob"))
                        .runOnce(),
                ROWS);
    }

    @Test
    void theHadoopServiceReadsHdfsWithAndWithoutKerberosInOneNiFi() {
        Map<String, String> secured = Map.of(
                "warehouse-location",
                hdfs.root(),
                "hadoop-config-resources",
                hdfs.siteFile().toString());
        String alice = user("alice");
        Service alices = group.service("IcebergHadoopCatalogService", secured)
                .set("kerberos-user-service", alice)
                .enable();

        NumbersFlow.assertEveryRowOnce(reading(alices, "alice").runOnce(), ROWS);
        NumbersFlow.assertEveryRowOnce(
                reading(alices, "bob")
                        .with("kerberos-user-service", user("bob"))
                        .runOnce(),
                ROWS);
        assertThat(refusal(reading(
                        group.service("IcebergHadoopCatalogService", secured).enable(), "alice")))
                .contains("it needs Kerberos, so set Kerberos User Service");

        try (HdfsServer plain = new HdfsServer(folder.resolve("plain"));
                StoredWarehouse open = new StoredWarehouse(folder, plain)) {
            open.createNumbers(TableIdentifier.of("db", "numbers"), 1, ROWS);
            open.publishAsHadoopTable(TableIdentifier.of("db", "numbers"));
            Service nobodys = group.service("IcebergHadoopCatalogService", Map.of("warehouse-location", plain.root()))
                    .enable();

            NumbersFlow.assertEveryRowOnce(reading(nobodys, "db").runOnce(), ROWS);
        }
    }

    @Test
    void namesWhatIsWrongWithThePrincipals() {
        Service stranger = group.service(
                        "KeytabUserService",
                        new KeytabUser(
                                        "carol@" + KdcServer.REALM,
                                        USERS.get("bob").keytab())
                                .serviceProperties())
                .enable();

        assertThat(refusal(reading(hive("alice").enable(), "alice").with("kerberos-user-service", stranger.id())))
                .contains("Cannot log in to Kerberos as carol@");
        Service misnamed = hive("alice")
                .set(Map.of("metastore-uris", metastore.uri(), "metastore-principal", "hms/_HOST"))
                .enable();
        assertThat(refusal(reading(misnamed, "alice"))).contains("Server not found in Kerberos database", "hms/_HOST");
    }
}
