package org.apache.nifi.processors.iceberg.plan;

import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;

/** The splits of a read. The same inputs give the same splits in the same order. */
public interface ScanPlan extends AutoCloseable {
    ScanMetrics metrics();

    /** The table to read the splits through: with server-side planning it carries the plan's own credentials. */
    FileIO io();

    /** Streams the splits from the first, each time that it is called. */
    Source<Split> splits();

    @Override
    void close();
}
