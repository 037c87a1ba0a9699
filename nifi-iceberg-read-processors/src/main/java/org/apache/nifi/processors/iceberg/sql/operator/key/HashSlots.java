package org.apache.nifi.processors.iceberg.sql.operator.key;

/**
 * The slots of a hash table with linear probing, at most half full. A slot holds an entry's number plus one, and in the
 * bits that this leaves free, some of its hash, so that a probe seldom looks at an entry that differs.
 */
final class HashSlots {
    /** A smaller table lies in the processor's cache. */
    static final int CACHED_ENTRIES = 1 << 15;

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
