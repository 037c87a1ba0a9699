package org.apache.nifi.processors.iceberg.catalog.source;

/** Where a catalog is and how to sign in to it. None of this is a catalog property, so no override can reach it. */
public interface CatalogSource {
    CatalogClient connect(CatalogContext context);
}
