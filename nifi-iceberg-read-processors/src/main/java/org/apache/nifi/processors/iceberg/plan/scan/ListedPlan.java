package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.work.Source;

/** @param release frees what the plan holds outside the heap */
record ListedPlan(ScanMetrics metrics, FileIO io, Supplier<Source<Split>> source, Runnable release)
        implements ScanPlan {
    @Override
    public Source<Split> splits() {
        return source.get();
    }

    @Override
    public void close() {
        release.run();
    }
}
