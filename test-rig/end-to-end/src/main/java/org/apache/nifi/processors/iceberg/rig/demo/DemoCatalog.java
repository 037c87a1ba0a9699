package org.apache.nifi.processors.iceberg.rig.demo;

import java.util.Map;
import org.apache.iceberg.catalog.Catalog;

/** A REST catalog on loopback, and the storage behind it. */
public interface DemoCatalog extends AutoCloseable {
    /** For the demo's own writes. */
    Catalog catalog();

    /** The properties of an IcebergRestCatalogService that reads it. */
    Map<String, String> serviceProperties();

    @Override
    void close();
}
