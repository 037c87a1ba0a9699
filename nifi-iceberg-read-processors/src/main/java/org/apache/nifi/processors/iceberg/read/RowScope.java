package org.apache.nifi.processors.iceberg.read;

import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.jspecify.annotations.Nullable;

/**
 * The part of a file to read.
 *
 * @param start the first byte of the slice
 * @param end the byte after it
 * @param recordedRows the rows of the whole file according to its manifest, or negative if it does not say
 * @param positions a reader may leave out rows that this rules out
 * @param filter a reader may leave out rows that this cannot match
 */
record RowScope(
        long start,
        long end,
        long recordedRows,
        Positions positions,
        @Nullable RowFilter filter) {
    @FunctionalInterface
    interface Positions {
        boolean mayKeepAny(long first, long count);
    }

    boolean contains(long offset) {
        return offset >= start && offset < end;
    }

    void checkRowCount(long rowsInFile) {
        if (recordedRows >= 0 && rowsInFile != recordedRows) {
            throw IcebergReadException.data(
                    "it holds " + rowsInFile + " rows, but the manifest records " + recordedRows);
        }
    }
}
