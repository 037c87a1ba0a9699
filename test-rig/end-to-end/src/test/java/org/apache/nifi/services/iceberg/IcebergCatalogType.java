package org.apache.nifi.services.iceberg;

/** Plays a vendor's: it has constants that the stub lacks, and every ordinal differs. */
public enum IcebergCatalogType {
    JDBC,
    REST,
    HIVE,
    HADOOP
}
