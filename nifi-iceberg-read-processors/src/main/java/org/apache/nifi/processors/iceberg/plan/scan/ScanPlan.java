package org.apache.nifi.processors.iceberg.plan.scan;

import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;

/** The splits of a read. The same inputs give the same splits in the same order. */
public interface ScanPlan extends AutoCloseable {
    ScanMetrics metrics();

    /** What to read the splits through. Credentials that came with a server's plan may end when the plan is closed. */
    FileIO io();

    /** Streams the splits from the first, each time that it is called. */
    Source<Split> splits();

    @Override
    void close();
}
