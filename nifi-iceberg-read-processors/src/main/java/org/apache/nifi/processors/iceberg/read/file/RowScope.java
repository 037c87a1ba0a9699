package org.apache.nifi.processors.iceberg.read.file;

import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.jspecify.annotations.Nullable;

/**
 * The part of a file to read.
 *
 * @param start the first byte of the slice
 * @param end the byte after it
 * @param recordedRows the rows of the whole file according to its manifest, or negative if it does not say
 * @param recordedLength whether the file has the length that its manifest records
 * @param piece a reader may leave out rows that lie outside this
 * @param live which rows the deletes may have left
 * @param filter a reader may leave out rows that this cannot match
 */
public record RowScope(
        long start,
        long end,
        long recordedRows,
        boolean recordedLength,
        RowPositions piece,
        Positions live,
        @Nullable RowFilter filter) {
    @FunctionalInterface
    public interface Positions {
        boolean mayKeepAny(long first, long count);
    }

    public RowScope unfiltered() {
        return new RowScope(start, end, recordedRows, recordedLength, piece, live, null);
    }

    /** If not, a reader may leave these rows out. */
    public boolean mayKeepAny(long first, long count) {
        return piece.overlaps(first, count) && live.mayKeepAny(first, count);
    }

    public boolean contains(long offset) {
        return offset >= start && offset < end;
    }

    /** Some writers record the rows of a whole insert for each of its files, or none. The length then vouches for the file. */
    public void checkRowCount(long rowsInFile) {
        boolean miscounted = recordedLength && (recordedRows > rowsInFile || recordedRows == 0);
        if (recordedRows >= 0 && rowsInFile != recordedRows && !miscounted) {
            throw IcebergReadException.data(
                    "it holds " + rowsInFile + " rows, but the manifest records " + recordedRows);
        }
    }
}
