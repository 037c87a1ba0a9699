package org.apache.nifi.processors.iceberg.read.file;

/** The rows of a file from one position up to another. */
public record RowPositions(long first, long end) {
    public static final RowPositions ALL = new RowPositions(0, Long.MAX_VALUE);

    public boolean overlaps(long start, long count) {
        return start < end && start + count > first;
    }
}
