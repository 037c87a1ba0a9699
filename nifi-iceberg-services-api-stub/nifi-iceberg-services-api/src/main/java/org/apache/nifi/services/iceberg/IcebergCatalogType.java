package org.apache.nifi.services.iceberg;

/** A vendor's enum has other constants in another order: match these by name. */
public enum IcebergCatalogType {
    HIVE,
    HADOOP,
    REST
}
