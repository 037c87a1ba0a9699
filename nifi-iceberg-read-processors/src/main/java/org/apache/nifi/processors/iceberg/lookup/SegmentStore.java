package org.apache.nifi.processors.iceberg.lookup;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.spill.Spills;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** The memory and the disk of one lookup's segments. Closing it releases them all. Safe for several threads. */
final class SegmentStore implements AutoCloseable {
    private static final String PURPOSE = "a lookup table";

    private final MemoryLease memory;
    private final Spills spills;
    private final MemoryAccount cache;
    private final Set<Segment> segments = ConcurrentHashMap.newKeySet();

    SegmentStore(MemoryBudget budget, SpillFolder folder, Monitor monitor) {
        memory = budget.lease(Cancellation.NEVER, monitor);
        spills = new Spills(folder, monitor);
        cache = memory.cache(PURPOSE, this::evict);
    }

    Segment create() {
        Segment segment = new Segment(this, memory.essential("the index of " + PURPOSE), cache.child());
        segments.add(segment);
        return segment;
    }

    void remove(Segment segment) {
        segments.remove(segment);
    }

    /** Closes what an earlier copy or a failed refresh has left. */
    void retain(List<Segment> kept) {
        segments.stream().filter(segment -> !kept.contains(segment)).forEach(Segment::close);
    }

    SpillFile createFile() {
        return spills.create(PURPOSE);
    }

    /** Leaves room, so that an ordinary query does not send the table to disk. */
    boolean mayCache(MemoryAccount account, long bytes) {
        return account.room() - bytes > memory.limit() / 4 && account.tryReserve(bytes);
    }

    private void evict() {
        try {
            segments.forEach(Segment::moveToDisk);
        } catch (IcebergReadException | CancellationException noDisk) {
            // The rows stay in the heap. Whoever asked for the memory waits or spills, and is not to blame.
        }
    }

    @Override
    public void close() {
        try (memory) {
            spills.close();
        }
    }
}
