package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.Spills;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** The memory and the spill files of one operator, and the rule by which it chooses between them. Safe for several threads. */
public final class Workspace implements Cancellation, AutoCloseable {
    private static final long SMALLEST_SHARE = 1 << 10;
    private static final long LARGEST_SHARE = 2 << 20;
    private static final long LARGEST_CHUNK = 8 << 20;

    private final Execution run;
    private final MemoryAccount memory;
    private final Spills spills;
    private @Nullable SpillFile file;

    Workspace(Execution run, MemoryAccount memory, Spills spills) {
        this.run = run;
        this.memory = memory;
        this.spills = spills;
    }

    /** A part of this one, which can be closed earlier. */
    public Workspace child() {
        return new Workspace(run, memory.child(), spills.child());
    }

    public Execution run() {
        return run;
    }

    public MemoryAccount memory() {
        return memory;
    }

    /** The file for all that it spills. */
    public synchronized SpillFile file() {
        if (file == null) {
            file = spills.create(memory.purpose());
        }
        return file;
    }

    /** What it may hold however short the memory is, since spilling less would get nowhere. */
    public long leastBytes() {
        return Math.clamp(memory.mostRoom() / 8, SMALLEST_SHARE, LARGEST_SHARE);
    }

    /** False if it should spill before it takes so much more. */
    public boolean mayTake(long bytes) {
        return memory.bytes() + bytes <= leastBytes() || memory.hasRoom(bytes);
    }

    /** All that it could hold now. */
    public long capacity() {
        return Math.max(leastBytes(), memory.bytes() + memory.room());
    }

    /** How many rows a thread should take up at a time while it spills, in bytes. It holds them a few times over. */
    public long chunkBytes() {
        return Math.clamp(capacity() / (8L * run.parallelism()), leastBytes() / 2, LARGEST_CHUNK);
    }

    @Override
    public void check() {
        run.check();
    }

    @Override
    public void close() {
        memory.close();
        spills.close();
    }
}
