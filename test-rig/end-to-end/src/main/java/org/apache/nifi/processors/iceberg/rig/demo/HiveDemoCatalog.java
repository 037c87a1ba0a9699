package org.apache.nifi.processors.iceberg.rig.demo;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.processors.iceberg.fixtures.storage.HdfsServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.KdcServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.KeytabUser;
import org.apache.nifi.processors.iceberg.fixtures.storage.KeytabUserService;
import org.apache.nifi.processors.iceberg.fixtures.storage.MetastoreServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.apache.nifi.processors.iceberg.rig.server.NarFiles;
import org.apache.nifi.processors.iceberg.rig.server.NarId;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;

/** A Hive Metastore and HDFS, both with Kerberos. */
public final class HiveDemoCatalog implements DemoCatalog {
    private final KdcServer kdc;
    private final HdfsServer hdfs;
    private final MetastoreServer metastore;
    private final StoredWarehouse warehouse;
    private final KeytabUser user;

    public HiveDemoCatalog(Path folder) {
        kdc = new KdcServer(folder.resolve("kdc"));
        user = kdc.add("nifi", Duration.ofMinutes(10));
        hdfs = new HdfsServer(folder.resolve("hdfs"), kdc);
        metastore = new MetastoreServer(folder.resolve("metastore"), kdc, null);
        warehouse = metastore.warehouseIn(hdfs);
    }

    /** Lets a NiFi find the KDC, and gives it a service for Kerberos users. */
    public static NiFiSettings withKerberos(NiFiSettings settings, KdcServer kdc, Path folder) {
        return settings.withJvmOptions("-Djava.security.krb5.conf=" + kdc.settings())
                .withNars(NarFiles.pack(
                        folder,
                        new NarId("nifi-keytab-user-nar", Artifacts.version()),
                        new NarId("nifi-standard-services-api-nar", Artifacts.nifiVersion()),
                        KeytabUserService.class,
                        KeytabUser.class));
    }

    String description() {
        return "The metastore is at %s, with the principal %s. The tables are in %s, and NiFi logs in as %s"
                .formatted(metastore.uri(), MetastoreServer.PRINCIPAL, hdfs.root(), user.getPrincipal());
    }

    @Override
    public NiFiSettings prepare(NiFiSettings settings, Path folder) {
        return withKerberos(settings, kdc, folder);
    }

    @Override
    public Catalog catalog() {
        return warehouse.catalog();
    }

    @Override
    public String serviceType() {
        return "IcebergHiveCatalogService";
    }

    @Override
    public Map<String, String> serviceProperties(Group group) {
        return Map.of(
                "metastore-uris", metastore.uri(),
                "metastore-principal", MetastoreServer.PRINCIPAL,
                "hadoop-config-resources", hdfs.siteFile().toString(),
                "kerberos-user-service",
                        group.service("KeytabUserService", user.serviceProperties())
                                .enable()
                                .id());
    }

    @Override
    public void close() {
        warehouse.close();
        metastore.close();
        hdfs.close();
        kdc.close();
    }
}
