package org.apache.nifi.processors.iceberg.catalog.bridge;

import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

/** @param service has a method {@code getCatalog()} that returns a Catalog of another NAR's Iceberg */
public record BridgeSource(ControllerService service) implements CatalogSource {
    @Override
    public CatalogClient connect(CatalogContext context) {
        return new BridgedCatalog(service, context.storage(), context.retries());
    }
}
