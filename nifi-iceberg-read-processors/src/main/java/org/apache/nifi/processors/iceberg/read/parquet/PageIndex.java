package org.apache.nifi.processors.iceberg.read.parquet;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Where the data pages of a chunk lie.
 *
 * @param offsets of each page, and then the end of the last
 * @param firstRows within the row group: of each page, and then the number of rows
 */
record PageIndex(long[] offsets, long[] firstRows) {
    /** A larger page may have to be cut, which only the reader of whole chunks does. */
    private static final int LARGEST_PAGE = 2 * ReadLimits.MEGABYTE;

    /** Null unless the pages lie end to end, and cover the chunk's rows. */
    static @Nullable PageIndex of(List<PageLocation> pages, ColumnChunkMetaData chunk, long rows) {
        long[] offsets = LongStream.concat(
                        pages.stream().mapToLong(PageLocation::getOffset),
                        LongStream.of(chunk.getStartingPos() + chunk.getTotalSize()))
                .toArray();
        long[] firstRows = LongStream.concat(
                        pages.stream().mapToLong(PageLocation::getFirst_row_index), LongStream.of(rows))
                .toArray();
        boolean sound = firstRows[0] == 0
                && offsets[0] >= chunk.getStartingPos()
                && offsets[0] - chunk.getStartingPos() <= LARGEST_PAGE
                && IntStream.range(0, pages.size())
                        .allMatch(page -> firstRows[page] < firstRows[page + 1]
                                && offsets[page] < offsets[page + 1]
                                && offsets[page + 1] - offsets[page]
                                        == pages.get(page).getCompressed_page_size()
                                && offsets[page + 1] - offsets[page] <= LARGEST_PAGE);
        return sound ? new PageIndex(offsets, firstRows) : null;
    }

    int count() {
        return offsets.length - 1;
    }

    int pageOf(long row) {
        int found = Arrays.binarySearch(firstRows, row);
        return found >= 0 ? found : -found - 2;
    }

    long rowsOf(int page) {
        return firstRows[page + 1] - firstRows[page];
    }
}
