package org.apache.nifi.processors.iceberg.read.file;

import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.Sizes;

/** The sizes that readers keep to. */
public final class ReadLimits {
    public static final int MEGABYTE = 1 << 20;

    /** A batch of more than one row stays near this size. */
    public static final int BATCH_BYTES = 4 * MEGABYTE;

    private static final int FEWEST_ROWS = 32;

    private ReadLimits() {}

    /** The rows of a batch with so many columns of numbers. */
    public static int rowsOf(long columns) {
        return Math.clamp(BATCH_BYTES / (Long.BYTES * Math.max(1, columns)), FEWEST_ROWS, Batch.PREFERRED_ROWS);
    }

    /** Checks a size that a file states, before that much is allocated. */
    public static int allocatable(long bytes, String what) {
        if (bytes < 0) {
            throw IcebergReadException.data(what + " has a negative size");
        }
        long budget = MemoryBudget.shared().limit();
        if (bytes > Math.min(budget, Integer.MAX_VALUE / 2)) {
            throw IcebergReadException.data(what + " of " + bytes
                    + " bytes is corrupt, or too large for a memory budget of " + Sizes.inWords(budget));
        }
        return (int) bytes;
    }
}
