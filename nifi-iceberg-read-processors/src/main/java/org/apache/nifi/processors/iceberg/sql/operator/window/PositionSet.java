package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/** Some of a window's positions, as a bit for each. It is filled in ascending order. */
final class PositionSet {
    private final int size;
    private final long[] words;
    private final int[] before;
    private int counted;

    /** The ends of the gap that was asked about last. */
    private int start;

    private int end;

    PositionSet(int size, MemoryAccount memory) {
        this.size = size;
        words = memory.longs(size / Long.SIZE + 1L);
        before = memory.ints(words.length + 1L);
    }

    void add(int position) {
        words[position / Long.SIZE] |= 1L << position;
    }

    /** Nothing is added afterwards. */
    PositionSet finish() {
        for (int word = 0; word < words.length; word++) {
            before[word + 1] = before[word] + Long.bitCount(words[word]);
        }
        counted = before[words.length];
        return this;
    }

    boolean contains(int position) {
        return (words[position / Long.SIZE] >>> position & 1) != 0;
    }

    /** How many members come before a position. */
    int rank(int position) {
        return before[position / Long.SIZE] + Long.bitCount(words[position / Long.SIZE] & ~(-1L << position));
    }

    /** The member that so many come before, or the size if there is none. */
    int select(int rank) {
        if (rank >= counted) {
            return size;
        }
        int low = 0;
        int high = words.length - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (before[middle] <= rank) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        long word = words[low];
        for (int skipped = before[low]; skipped < rank; skipped++) {
            word &= word - 1;
        }
        return low * Long.SIZE + Long.numberOfTrailingZeros(word);
    }

    /** Where the members begin runs of positions: the start of the run that has this one. */
    int start(int position) {
        locate(position);
        return start;
    }

    int end(int position) {
        locate(position);
        return end;
    }

    private void locate(int position) {
        if (position < start || position >= end) {
            long word = words[position / Long.SIZE];
            long upTo = word << ~position;
            long after = word >>> position >>> 1;
            start = upTo != 0 ? position - Long.numberOfLeadingZeros(upTo) : select(rank(position) - 1);
            end = after != 0 ? position + 1 + Long.numberOfTrailingZeros(after) : select(rank(position + 1));
        }
    }
}
