package org.apache.nifi.processors.iceberg.catalog;

import java.util.Map;
import org.apache.nifi.services.iceberg.IcebergCatalogService;

/** Opens the catalog that a service describes, be it a vendor's or one of this bundle's. */
public final class IcebergCatalogFactory {
    private IcebergCatalogFactory() {}

    /** @param overrides one processor's catalog properties */
    public static OpenCatalog open(IcebergCatalogService service, Map<String, String> overrides) {
        throw new UnsupportedOperationException();
    }
}
