package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import org.apache.nifi.processors.iceberg.read.file.RowSelection;

/** Which entries of a page have a value, for a column that is optional and in no struct or list. A bit stands for each. */
public final class Presence {
    private final long[] bits;

    /** For each word, the values of the words before it. */
    private final int[] before;

    /** @param levels the page's definition levels, of one bit each */
    public Presence(HybridDecoder levels, int entries) {
        bits = new long[entries / Long.SIZE + 2];
        before = new int[bits.length];
        levels.readBits(bits, entries);
        for (int word = 1; word < bits.length; word++) {
            before[word] = before[word - 1] + Long.bitCount(bits[word - 1]);
        }
    }

    public int valuesBefore(int entry) {
        return before[entry >>> 6] + Long.bitCount(bits[entry >>> 6] & ((1L << entry) - 1));
    }

    /** Gives each wanted row, counted from an entry, the index of its value counted from there. That of a NULL is 0. */
    public void spread(int from, RowSelection wanted, int[] picks, boolean[] nulls) {
        int[] rows = wanted.rows();
        if (rows == null) {
            spreadAll(from, picks, nulls);
            return;
        }
        int first = valuesBefore(from);
        for (int index = 0; index < picks.length; index++) {
            int entry = from + rows[index];
            int present = (int) (bits[entry >>> 6] >>> entry) & 1;
            picks[index] = (valuesBefore(entry) - first) & -present;
            nulls[index] = present == 0;
        }
    }

    private void spreadAll(int from, int[] picks, boolean[] nulls) {
        int value = 0;
        for (int start = 0; start < picks.length; ) {
            int entry = from + start;
            int count = Math.min(Long.SIZE - (entry & (Long.SIZE - 1)), picks.length - start);
            long word = bits[entry >>> 6] >>> entry;
            for (int offset = 0; offset < count; offset++) {
                picks[start + offset] = value;
                value += (int) (word >>> offset) & 1;
            }
            for (long absent = ~word & (-1L >>> -count); absent != 0; absent &= absent - 1) {
                int row = start + Long.numberOfTrailingZeros(absent);
                picks[row] = 0;
                nulls[row] = true;
            }
            start += count;
        }
    }
}
