package org.apache.nifi.processors.iceberg.sql.plan;

/** What the tables' metadata says of a scan. It only ever decides the order of joins. */
public interface ScanStatistics {
    /** The rows that match the scan's condition. */
    double rows(IcebergScan scan);

    /** The most distinct values that a column has in the whole table. */
    double distinctValues(IcebergScan scan, ColumnPath column);
}
