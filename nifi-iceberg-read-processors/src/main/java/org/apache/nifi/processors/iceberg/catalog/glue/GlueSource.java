package org.apache.nifi.processors.iceberg.catalog.glue;

import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.jspecify.annotations.Nullable;

public record GlueSource(
        @Nullable String catalogId, @Nullable String endpoint, Network network) implements CatalogSource {
    @Override
    public CatalogClient connect(CatalogContext context) {
        return new GlueCatalog(this, context.service(), context.storage(), context.retries());
    }
}
