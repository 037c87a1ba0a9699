package org.apache.nifi.processors.iceberg.sql.plan;

import org.apache.nifi.processors.iceberg.sql.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.ScanNode;

/** A scan in one run of a query. */
sealed interface OpenScan extends ScanNode, AutoCloseable permits DataScan, MetadataScan {
    ScanReport report();

    @Override
    void close();
}
