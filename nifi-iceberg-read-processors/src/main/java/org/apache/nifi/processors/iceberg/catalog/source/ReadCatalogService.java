package org.apache.nifi.processors.iceberg.catalog.source;

import org.apache.nifi.services.iceberg.IcebergCatalogService;

/** A catalog service of this bundle. It hands out settings, from which each processor opens a catalog of its own. */
public interface ReadCatalogService extends IcebergCatalogService {
    CatalogSettings getCatalogSettings();
}
