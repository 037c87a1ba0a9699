package org.apache.nifi.processors.iceberg.testing;

import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** Threads, a budget and a spill folder of a test's own. */
public final class TestResources {
    public static final long AMPLE = 1L << 30;

    private TestResources() {}

    public static Resources of(int threads) {
        return of(threads, Cancellation.NEVER);
    }

    public static Resources of(int threads, Cancellation cancellation) {
        return Resources.open(threads, new MemoryBudget(AMPLE), SpillFolder.shared(), cancellation, Monitor.NONE);
    }

    public static Resources within(long budget) {
        return Resources.open(2, new MemoryBudget(budget), SpillFolder.shared(), Cancellation.NEVER, Monitor.NONE);
    }
}
