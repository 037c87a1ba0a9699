package org.apache.nifi.processors.iceberg.rig.demo;

import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;

/** A REST catalog on loopback, and the storage behind it. */
public interface DemoCatalog extends AutoCloseable {
    /** For the demo's own writes. */
    Catalog catalog();

    /** The properties of an IcebergRestCatalogService that reads it. What they refer to is added to the group. */
    Map<String, String> serviceProperties(Group group);

    @Override
    void close();
}
