package org.apache.nifi.services.iceberg;

/** A vendor's enum has other constants in another order: match these by name. */
public enum IcebergCatalogProperty {
    METASTORE_URI,
    CATALOG_URI,
    WAREHOUSE_LOCATION,
    OAUTH_TOKEN_SERVICE
}
