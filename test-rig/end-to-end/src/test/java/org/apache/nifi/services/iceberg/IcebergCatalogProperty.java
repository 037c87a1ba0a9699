package org.apache.nifi.services.iceberg;

/** Plays a vendor's: it has constants that the stub lacks, and every ordinal differs. */
public enum IcebergCatalogProperty {
    CLIENT_POOL_SERVICE,
    OAUTH_TOKEN_SERVICE,
    METASTORE_URI,
    WAREHOUSE_LOCATION,
    CATALOG_URI
}
