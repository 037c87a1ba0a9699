package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.function.IntUnaryOperator;

/**
 * The slots of a hash table with linear probing, at most half full. A slot holds an entry's number plus one, and in the
 * bits that this leaves free, some of its hash, so that a probe seldom looks at an entry that differs.
 */
final class HashSlots {
    /** A smaller table lies in the processor's cache. */
    static final int CACHED_ENTRIES = 1 << 15;

    private static final int ENTRIES_AT_ONCE = 1 << 10;
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private HashSlots() {}

    /** Or-ed into a guessed number, this makes it -1 where something differs, without a branch. */
    static int allOnesUnlessZero(long difference) {
        return (int) ((difference | -difference) >> (Long.SIZE - 1));
    }

    static long mix(long hash, long word) {
        long product = (hash ^ word) * MULTIPLIER;
        return product ^ (product >>> Integer.SIZE);
    }

    static int finish(long hash) {
        return (int) ((hash * MULTIPLIER) >>> Integer.SIZE);
    }

    static int slot(int hash, int mask, int entry) {
        return (hash & ~mask) | (entry + 1);
    }

    /** The entry of a slot that is in use, or -1 if its hash is another. */
    static int candidate(int slot, int hash, int mask) {
        return ((slot ^ hash) & ~mask) == 0 ? (slot & mask) - 1 : -1;
    }

    /**
     * Puts the first entries into empty slots. Those whose own slot is free go first, in a loop that does not branch on what
     * it loads, so that the processor waits for many cache misses at once.
     */
    static void fill(int[] slots, int entries, IntUnaryOperator hashOf) {
        int mask = slots.length - 1;
        int[] hashes = new int[Math.min(entries, ENTRIES_AT_ONCE)];
        int[] displaced = new int[hashes.length];
        for (int first = 0; first < entries; first += hashes.length) {
            int count = Math.min(hashes.length, entries - first);
            for (int i = 0; i < count; i++) {
                hashes[i] = hashOf.applyAsInt(first + i);
            }
            int left = 0;
            for (int i = 0; i < count; i++) {
                int occupant = slots[hashes[i] & mask];
                int taken = allOnesUnlessZero(occupant);
                slots[hashes[i] & mask] = occupant | (slot(hashes[i], mask, first + i) & ~taken);
                displaced[left] = i;
                left -= taken;
            }
            for (int i = 0; i < left; i++) {
                add(slots, hashes[displaced[i]], first + displaced[i]);
            }
        }
    }

    /** Adds an entry that is known to be new. */
    static void add(int[] slots, int hash, int entry) {
        int mask = slots.length - 1;
        int position = hash & mask;
        while (slots[position] != 0) {
            position = (position + 1) & mask;
        }
        slots[position] = slot(hash, mask, entry);
    }
}
