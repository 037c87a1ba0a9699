package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;

/** Numbers distinct byte strings from zero, and keeps a copy of each. Many threads may look up while none adds. */
final class BytesTable {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int FIRST_CAPACITY = 16;
    private static final int WORD_BY_WORD = 32;
    /** So few that what guessing loads is still in the cache when the guesses are checked. */
    private static final int GUESSED_ROWS = 128;

    private final MemoryAccount memory;
    private byte[] data = {};
    private int[] offsets = {};
    private int[] hashes = {};
    private int[] slots = {};
    private int size;

    BytesTable(MemoryAccount memory) {
        this.memory = memory;
        grow(FIRST_CAPACITY);
    }

    /** The {@link #number} of each row that is not NULL. */
    int[] numbers(BytesVector values, boolean add) {
        byte[] bytes = values.data();
        int[] numbers = new int[values.size()];
        Rows rows = new Rows(Math.min(GUESSED_ROWS, numbers.length));
        for (int from = 0; from < numbers.length; from += GUESSED_ROWS) {
            rows.load(values, from);
            if (size >= HashSlots.CACHED_ENTRIES) {
                guess(rows, bytes);
            }
            for (int i = 0; i < rows.count; i++) {
                int guess = rows.guesses[i];
                if (guess >= 0 && isEqual(guess, bytes, rows.starts[i], rows.lengths[i])) {
                    numbers[from + i] = guess;
                } else if (!values.isNull(from + i)) {
                    numbers[from + i] = number(bytes, rows.starts[i], rows.lengths[i], rows.hashes[i], add);
                }
            }
        }
        return numbers;
    }

    /** Some rows that are looked up together. A NULL stands here as the empty string. */
    private static final class Rows {
        private final int[] starts;
        private final int[] lengths;
        private final int[] hashes;
        private final int[] guesses;
        private int count;

        Rows(int most) {
            starts = new int[most];
            lengths = new int[most];
            hashes = new int[most];
            guesses = new int[most];
        }

        void load(BytesVector values, int from) {
            count = Math.min(starts.length, values.size() - from);
            for (int i = 0; i < count; i++) {
                starts[i] = values.start(from + i);
                lengths[i] = values.isNull(from + i) ? 0 : values.length(from + i);
                hashes[i] = hash(values.data(), starts[i], lengths[i]);
            }
            Arrays.fill(guesses, -1);
        }
    }

    /**
     * Notes the entry in each row's first slot, if it seems to be the row's value. These loops do not branch on what they
     * load, so the processor waits for many cache misses at once.
     */
    private void guess(Rows rows, byte[] bytes) {
        int mask = slots.length - 1;
        int[] guesses = rows.guesses;
        for (int i = 0; i < rows.count; i++) {
            int slot = slots[rows.hashes[i] & mask];
            guesses[i] = ((slot & mask) - 1) | HashSlots.allOnesUnlessZero((slot ^ rows.hashes[i]) & ~mask);
        }
        for (int i = 0; i < rows.count; i++) {
            int entry = Math.max(0, guesses[i]);
            guesses[i] |= HashSlots.allOnesUnlessZero(offsets[entry + 1] - offsets[entry] - rows.lengths[i]);
        }
        // Only a value of the right length is still guessed, and the table is not empty, so each of these bytes exists.
        for (int i = 0; i < rows.count; i++) {
            if (rows.lengths[i] > 0) {
                guesses[i] |=
                        HashSlots.allOnesUnlessZero(data[offsets[Math.max(0, guesses[i])]] ^ bytes[rows.starts[i]]);
            }
        }
    }

    /** The value's number, or -1 if it is new and is not to be added. */
    int number(byte[] bytes, int start, int length, boolean add) {
        return number(bytes, start, length, hash(bytes, start, length), add);
    }

    private int number(byte[] bytes, int start, int length, int hash, boolean add) {
        int mask = slots.length - 1;
        for (int position = hash & mask; slots[position] != 0; position = (position + 1) & mask) {
            int entry = HashSlots.candidate(slots[position], hash, mask);
            if (entry >= 0 && isEqual(entry, bytes, start, length)) {
                return entry;
            }
        }
        return add ? add(bytes, start, length, hash) : -1;
    }

    private boolean isEqual(int entry, byte[] bytes, int start, int length) {
        int own = offsets[entry];
        if (offsets[entry + 1] - own != length) {
            return false;
        }
        if (length > WORD_BY_WORD) {
            return Arrays.equals(data, own, own + length, bytes, start, start + length);
        }
        for (int done = 0; done < length; done += Long.BYTES) {
            if (word(data, own + done, length - done) != word(bytes, start + done, length - done)) {
                return false;
            }
        }
        return true;
    }

    private int add(byte[] bytes, int start, int length, int hash) {
        if (size == hashes.length) {
            grow(2L * size);
        }
        int used = offsets[size];
        if (length > data.length - used) {
            data = memory.grow(data, Math.max((long) used + length, data.length + (long) (data.length >> 1)));
        }
        System.arraycopy(bytes, start, data, used, length);
        offsets[size + 1] = used + length;
        hashes[size] = hash;
        HashSlots.add(slots, hash, size);
        return size++;
    }

    private void grow(long capacity) {
        offsets = memory.grow(offsets, capacity + 1);
        hashes = memory.grow(hashes, capacity);
        int oldSlots = slots.length;
        slots = memory.ints(2 * capacity);
        memory.releaseArray(oldSlots, Integer.BYTES);
        HashSlots.fill(slots, size, entry -> hashes[entry]);
    }

    static int hash(byte[] bytes, int start, int length) {
        long hash = HashSlots.mix(0, length);
        for (int done = 0; done < length; done += Long.BYTES) {
            hash = HashSlots.mix(hash, word(bytes, start + done, length - done));
        }
        return HashSlots.finish(hash);
    }

    /** Up to eight bytes, the first of them lowest, with zeros after the last. */
    static long word(byte[] bytes, int start, int length) {
        if (start <= bytes.length - Long.BYTES) {
            long word = (long) LONGS.get(bytes, start);
            return length >= Long.BYTES ? word : word & ((1L << (Byte.SIZE * length)) - 1);
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (bytes[start + i] & 0xFFL) << (Byte.SIZE * i);
        }
        return word;
    }

    int size() {
        return size;
    }

    int hash(int entry) {
        return hashes[entry];
    }

    byte[] data() {
        return data;
    }

    int start(int entry) {
        return offsets[entry];
    }

    int end(int entry) {
        return offsets[entry + 1];
    }
}
