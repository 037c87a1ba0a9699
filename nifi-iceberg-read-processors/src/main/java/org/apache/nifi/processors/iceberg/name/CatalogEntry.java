package org.apache.nifi.processors.iceberg.name;

/** What a namespace can hold. */
public enum CatalogEntry {
    NAMESPACE,
    TABLE,
    VIEW
}
