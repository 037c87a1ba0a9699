package org.apache.nifi.processors.iceberg.catalog.rest;

import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.jspecify.annotations.Nullable;

public record RestSource(String uri, @Nullable String warehouse, RestAuthentication authentication, Network network)
        implements CatalogSource {
    @Override
    public CatalogClient connect(CatalogContext context) {
        return new RestCatalog(this, context.service(), context.overrides(), context.storage(), context.retries());
    }
}
