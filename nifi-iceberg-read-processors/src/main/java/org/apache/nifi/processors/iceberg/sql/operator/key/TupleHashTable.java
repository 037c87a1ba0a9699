package org.apache.nifi.processors.iceberg.sql.operator.key;

import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/** A hash table of any tuples. */
final class TupleHashTable implements TupleIndex {
    private static final int FIRST_CAPACITY = 16;

    private final int width;
    private final MemoryAccount memory;
    private long[] tuples = {};
    private int[] slots = {};
    private int size;

    TupleHashTable(int width, MemoryAccount memory) {
        this.width = width;
        this.memory = memory;
        grow(FIRST_CAPACITY);
    }

    @Override
    public int[] numbers(long[][] columns, int rows, boolean add) {
        int[] numbers = hashes(columns, rows);
        int[] guesses = size < HashSlots.CACHED_ENTRIES || !add ? null : guesses(columns, numbers, rows);
        for (int row = 0; row < rows; row++) {
            numbers[row] =
                    guesses != null && guesses[row] >= 0 ? guesses[row] : number(columns, row, numbers[row], add);
        }
        return numbers;
    }

    /**
     * The number of each row whose tuple is in the first slot that it hashes to, or else -1. These loops do not branch on
     * what they load, so the processor waits for many cache misses at once.
     */
    private int[] guesses(long[][] columns, int[] hashes, int rows) {
        int mask = slots.length - 1;
        int[] guesses = new int[rows];
        for (int row = 0; row < rows; row++) {
            guesses[row] = (slots[hashes[row] & mask] & mask) - 1;
        }
        for (int column = 0; column < width; column++) {
            long[] words = columns[column];
            for (int row = 0; row < rows; row++) {
                long difference = tuples[Math.max(0, guesses[row]) * width + column] ^ words[row];
                guesses[row] |= HashSlots.allOnesUnlessZero(difference);
            }
        }
        return guesses;
    }

    /** The number of one row, which is added if it is new. */
    int add(long[][] columns, int row) {
        int hash = 0;
        for (long[] column : columns) {
            hash = hash(hash, column[row]);
        }
        return number(columns, row, hash, true);
    }

    private static int[] hashes(long[][] columns, int rows) {
        int[] hashes = new int[rows];
        for (long[] column : columns) {
            for (int row = 0; row < rows; row++) {
                hashes[row] = hash(hashes[row], column[row]);
            }
        }
        return hashes;
    }

    private static int hash(int earlier, long word) {
        return HashSlots.finish(HashSlots.mix((long) earlier << Integer.SIZE, word));
    }

    private int number(long[][] columns, int row, int hash, boolean add) {
        int mask = slots.length - 1;
        int position = hash & mask;
        while (slots[position] != 0) {
            int entry = HashSlots.candidate(slots[position], hash, mask);
            if (entry >= 0 && isEqual(entry, columns, row)) {
                return entry;
            }
            position = (position + 1) & mask;
        }
        if (!add) {
            return -1;
        }
        for (int column = 0; column < width; column++) {
            tuples[size * width + column] = columns[column][row];
        }
        slots[position] = HashSlots.slot(hash, mask, size++);
        if (size == capacity()) {
            grow(2L * size);
        }
        return size - 1;
    }

    private boolean isEqual(int entry, long[][] columns, int row) {
        for (int column = 0; column < width; column++) {
            if (tuples[entry * width + column] != columns[column][row]) {
                return false;
            }
        }
        return true;
    }

    private void grow(long capacity) {
        tuples = memory.grow(tuples, capacity * width);
        int oldSlots = slots.length;
        slots = memory.ints(2 * capacity);
        memory.releaseArray(oldSlots, Integer.BYTES);
        HashSlots.fill(slots, size, this::hashOf);
    }

    private int hashOf(int entry) {
        int hash = 0;
        for (int column = 0; column < width; column++) {
            hash = hash(hash, tuples[entry * width + column]);
        }
        return hash;
    }

    @Override
    public long[] words(int[] numbers, int column) {
        long[] words = new long[numbers.length];
        for (int i = 0; i < words.length; i++) {
            words[i] = tuples[numbers[i] * width + column];
        }
        return words;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int capacity() {
        return slots.length / 2;
    }
}
