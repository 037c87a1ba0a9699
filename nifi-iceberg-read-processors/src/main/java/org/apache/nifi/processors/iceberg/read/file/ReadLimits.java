package org.apache.nifi.processors.iceberg.read.file;

import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** How much of the heap each part of a read may take. */
public final class ReadLimits {
    public static final int MEGABYTE = 1 << 20;

    /** A batch of more than one row stays near this size. */
    public static final int BATCH_BYTES = 4 * MEGABYTE;

    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** Loaded delete files that are kept for later slices. */
    public static final long DELETE_CACHE_BYTES = HEAP / 6;

    /** The deletes that apply to one slice. */
    public static final long SLICE_DELETE_BYTES = HEAP / 2;

    /** Files that are opened before their turn: their footers and deletes, and the whole of small ones. */
    public static final long PREFETCHED_FILE_BYTES = Math.min(HEAP / 32, 32L * MEGABYTE);

    /** Row groups that are fetched before their turn. It is more than any {@link #fetchWindow}. */
    public static final long PREFETCHED_ROW_BYTES = Math.clamp(HEAP / 16, MEGABYTE, 128L * MEGABYTE);

    private ReadLimits() {}

    /** The compressed bytes that a slice fetches in one go. It holds twice that while it prefetches. */
    public static long fetchWindow(boolean remote, int parallelism) {
        return Math.clamp(HEAP / (24L * parallelism), MEGABYTE, (remote ? 16 : 2) * MEGABYTE);
    }

    /** Checks a size that a file states, before that much is allocated. */
    public static int allocatable(long bytes, String what) {
        if (bytes < 0) {
            throw IcebergReadException.data(what + " has a negative size");
        }
        if (bytes > Math.min(HEAP / 2, Integer.MAX_VALUE / 2)) {
            throw IcebergReadException.data(
                    what + " of " + bytes + " bytes is corrupt, or too large for a heap of " + HEAP / MEGABYTE + " MB");
        }
        return (int) bytes;
    }
}
