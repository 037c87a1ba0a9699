package org.apache.nifi.processors.iceberg.rig.demo;

import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.server.NiFiSettings;

/** A catalog on loopback, and the storage behind it. */
public interface DemoCatalog extends AutoCloseable {
    /** For the demo's own writes. */
    Catalog catalog();

    default String serviceType() {
        return "IcebergRestCatalogService";
    }

    /** Adds what a NiFi needs to reach it. */
    default NiFiSettings prepare(NiFiSettings settings, Path folder) {
        return settings;
    }

    /** The properties of the service that reads it. What they refer to is added to the group. */
    Map<String, String> serviceProperties(Group group);

    @Override
    void close();
}
