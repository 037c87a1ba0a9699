package org.apache.nifi.processors.iceberg.rig.demo;

import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.processors.iceberg.fixtures.RestCatalogServer;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;

/** A REST catalog whose tables are in a folder. */
public final class LocalDemoCatalog implements DemoCatalog {
    private final Catalog catalog;
    private final RestCatalogServer server;

    public LocalDemoCatalog(Path folder) {
        catalog = new Warehouse(folder).catalog();
        server = new RestCatalogServer(catalog);
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public Map<String, String> serviceProperties(Group group) {
        return Map.of("catalog-uri", server.uri());
    }

    @Override
    public void close() {
        server.close();
    }
}
