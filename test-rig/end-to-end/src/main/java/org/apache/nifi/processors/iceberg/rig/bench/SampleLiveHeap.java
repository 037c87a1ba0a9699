package org.apache.nifi.processors.iceberg.rig.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Runs inside NiFi. Collects the garbage, and raises a counter to the heap that is left, if that is the most so far. */
public final class SampleLiveHeap extends AbstractProcessor {
    static final String COUNTER = "live bytes";

    private final AtomicLong most = new AtomicLong();

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        ManagementFactory.getMemoryMXBean().gc();
        long live = ManagementFactory.getMemoryPoolMXBeans().stream()
                .map(pool -> pool.getType() == MemoryType.HEAP ? pool.getCollectionUsage() : null)
                .mapToLong(usage -> usage == null ? 0 : usage.getUsed())
                .sum();
        session.adjustCounter(COUNTER, Math.max(0, live - most.getAndAccumulate(live, Math::max)), true);
    }
}
