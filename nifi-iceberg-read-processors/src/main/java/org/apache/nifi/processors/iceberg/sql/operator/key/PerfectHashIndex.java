package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.Arrays;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.jspecify.annotations.Nullable;

/**
 * A short cut to a {@link TupleHashTable} while each column's words lie close together, as those of dictionary entries, dates
 * and small integers do: an array with a cell for every combination, which needs no hashing.
 */
final class PerfectHashIndex {
    private static final long MOST_CELLS = 1 << 19;
    private static final long CELLS_PER_ROW_SEEN = 16;
    private static final int MOST_LAYOUTS = 48;

    /** By how much, as a shift, a range is widened beyond the words seen, from the most to not at all. */
    private static final int[] MARGINS = {1, 4, Long.SIZE - 1};

    private final TupleHashTable table;
    private final MemoryAccount memory;
    private final long[] least;
    private final long[] greatest;
    private final long[] origins;
    private final int[] spans;

    /** A tuple's number plus one, or zero if it has not been looked up. */
    private int[] cells = {};

    private long rowsSeen;
    private int layouts;

    PerfectHashIndex(TupleHashTable table, int width, MemoryAccount memory) {
        this.table = table;
        this.memory = memory;
        least = new long[width];
        greatest = new long[width];
        origins = new long[width];
        spans = new int[width];
        Arrays.fill(least, Long.MAX_VALUE);
        Arrays.fill(greatest, Long.MIN_VALUE);
    }

    /** Each row's number in the table, to which new tuples are added. */
    int[] add(long[][] columns, int rows) {
        rowsSeen += rows;
        int[] numbers = cells.length == 0 ? null : locate(columns, rows);
        if (numbers == null && layOut(columns, rows)) {
            numbers = locate(columns, rows);
        }
        if (numbers == null) {
            return table.numbers(columns, rows, true);
        }
        int[] known = cells;
        for (int row = 0; row < rows; row++) {
            int cell = numbers[row];
            if (known[cell] == 0) {
                known[cell] = table.add(columns, row) + 1;
            }
            numbers[row] = known[cell] - 1;
        }
        return numbers;
    }

    /** Each row's cell, or null if a word lies outside the grid. NULL takes the place after a column's span. */
    private int @Nullable [] locate(long[][] columns, int rows) {
        int[] located = new int[rows];
        for (int column = 0; column < columns.length; column++) {
            long[] words = columns[column];
            long origin = origins[column];
            int span = spans[column];
            for (int row = 0; row < rows; row++) {
                long offset = words[row] - origin;
                if (offset < 0 || offset >= span) {
                    if (words[row] != KeyColumn.NULL) {
                        return null;
                    }
                    offset = span;
                }
                located[row] = located[row] * (span + 1) + (int) offset;
            }
        }
        return located;
    }

    private boolean layOut(long[][] columns, int rows) {
        memory.releaseArray(cells.length, Integer.BYTES);
        cells = new int[0];
        if (layouts == MOST_LAYOUTS) {
            return false;
        }
        layouts++;
        for (int column = 0; column < columns.length; column++) {
            observe(column, columns[column], rows);
        }
        for (int margin : MARGINS) {
            long count = span(margin);
            if (count <= Math.min(MOST_CELLS, CELLS_PER_ROW_SEEN * rowsSeen)) {
                cells = memory.ints(count);
                return true;
            }
        }
        return false;
    }

    private void observe(int column, long[] words, int rows) {
        for (int row = 0; row < rows; row++) {
            if (words[row] != KeyColumn.NULL) {
                least[column] = Math.min(least[column], words[row]);
                greatest[column] = Math.max(greatest[column], words[row]);
            }
        }
    }

    /** Sets the origins and spans, and returns the number of cells or some number that is too large. */
    private long span(int marginShift) {
        long count = 1;
        for (int column = 0; column < spans.length && count <= MOST_CELLS; column++) {
            long range = least[column] > greatest[column] ? 0 : greatest[column] - least[column];
            if (range < 0 || range > MOST_CELLS) {
                return Long.MAX_VALUE;
            }
            long margin = (range + 1) >> marginShift;
            origins[column] = least[column] - margin;
            spans[column] = (int) (range + 1 + 2 * margin);
            count *= spans[column] + 1;
        }
        return count;
    }
}
