package org.apache.nifi.processors.iceberg.memory;

import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** The heap that the sorts, joins and aggregations of concurrent queries share. */
public final class MemoryPool {
    private static final long MEGABYTE = 1 << 20;

    private final @Nullable MemoryPool shared;
    private final long limitBytes;
    private long usedBytes;

    public MemoryPool(long limitBytes) {
        this(null, limitBytes);
    }

    private MemoryPool(@Nullable MemoryPool shared, long limitBytes) {
        this.shared = shared;
        this.limitBytes = limitBytes;
    }

    /** A view whose queries count against this pool and against a limit of their own. */
    public MemoryPool limitedTo(long limitBytes) {
        return new MemoryPool(this, limitBytes);
    }

    /** The most that one query can have. */
    public long limitBytes() {
        return shared == null ? limitBytes : Math.min(limitBytes, shared.limitBytes());
    }

    public synchronized long usedBytes() {
        return usedBytes;
    }

    public synchronized long freeBytes() {
        return shared == null ? limitBytes - usedBytes : Math.min(limitBytes - usedBytes, shared.freeBytes());
    }

    /**
     * @param heldBytes what the query has already
     * @param purpose what needs the memory, such as {@code "a join"}
     */
    synchronized void reserve(long bytes, long heldBytes, String purpose) {
        if (bytes > limitBytes - usedBytes && heldBytes + bytes <= limitBytes()) {
            throw new IcebergReadException(
                    ErrorKind.TRANSIENT,
                    "The query ran out of memory in " + purpose + ": other queries hold "
                            + inWords(usedBytes - heldBytes) + " of the " + inWords(limitBytes)
                            + " that they share with it",
                    null);
        }
        if (bytes > limitBytes - usedBytes) {
            throw IcebergReadException.configuration("The query ran out of memory in " + purpose
                    + ": the Query Memory Limit, which concurrent queries share, is " + inWords(limitBytes)
                    + ". Raise the limit and the heap, or let the query hold fewer rows or columns");
        }
        if (shared != null) {
            shared.reserve(bytes, heldBytes, purpose);
        }
        usedBytes += bytes;
    }

    synchronized void release(long bytes) {
        usedBytes -= bytes;
        if (shared != null) {
            shared.release(bytes);
        }
    }

    private static String inWords(long bytes) {
        return bytes < MEGABYTE ? bytes + " bytes" : bytes / MEGABYTE + " MB";
    }
}
