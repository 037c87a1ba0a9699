package org.apache.nifi.processors.iceberg.sql.scan;

import org.apache.nifi.processors.iceberg.sql.context.ScanReport;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode;
import org.jspecify.annotations.Nullable;

/** A scan in one run of a query. */
public sealed interface OpenScan extends ScanNode, AutoCloseable permits DataScan, FilteringScan {
    /** Null for rows that are no table's. */
    @Nullable
    ScanReport report();

    @Override
    void close();
}
