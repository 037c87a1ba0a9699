package org.apache.nifi.processors.iceberg.catalog.file;

import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

/** Both prefixes are empty for a table that has not moved. */
public record MetadataFileSource(String location, String originalPrefix, String currentPrefix)
        implements CatalogSource {
    @Override
    public CatalogClient connect(CatalogContext context) {
        return new MetadataFileCatalog(this, context.storage());
    }
}
