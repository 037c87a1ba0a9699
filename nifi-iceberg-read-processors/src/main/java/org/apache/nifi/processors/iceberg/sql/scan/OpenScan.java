package org.apache.nifi.processors.iceberg.sql.scan;

import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode;

/** A scan in one run of a query. */
public sealed interface OpenScan extends ScanNode, AutoCloseable permits DataScan, MetadataScan {
    ScanReport report();

    @Override
    void close();
}
