package org.apache.nifi.processors.iceberg.read.file;

import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** @param vectorised false to use the plain reader for every file */
public record ReadOptions(boolean vectorised, Resources resources, ReadCounters counters) {
    public Workers workers() {
        return resources.workers();
    }

    public Cancellation cancellation() {
        return resources.cancellation();
    }

    public MemoryLease memory() {
        return resources.memory();
    }
}
