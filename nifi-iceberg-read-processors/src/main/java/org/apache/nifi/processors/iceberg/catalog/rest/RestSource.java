package org.apache.nifi.processors.iceberg.catalog.rest;

import org.apache.nifi.processors.iceberg.catalog.source.CatalogClient;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogContext;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.jspecify.annotations.Nullable;

public record RestSource(String uri, @Nullable String warehouse, RestAuthentication authentication, Network network)
        implements CatalogSource {
    /** People paste the address of a call. But a base may really end in /v1, so it is tried as it is first. */
    @Override
    public CatalogClient connect(CatalogContext context) {
        try {
            return new RestCatalog(this, context);
        } catch (IcebergReadException failure) {
            String base = uri.replaceFirst("/v1(/config)?/*$", "");
            if (base.equals(uri) || failure.kind() != ErrorKind.CONFIGURATION) {
                throw failure;
            }
            return new RestCatalog(new RestSource(base, warehouse, authentication, network), context);
        }
    }
}
