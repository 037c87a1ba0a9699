package org.apache.nifi.processors.iceberg.catalog.folder;

import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

public record FolderSource(String warehouse) implements CatalogSource {
    @Override
    public CatalogClient connect(CatalogContext context) {
        return new FolderCatalog(warehouse, context.storage());
    }
}
