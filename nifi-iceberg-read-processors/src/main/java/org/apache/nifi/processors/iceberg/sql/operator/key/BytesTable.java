package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.nifi.processors.iceberg.sql.operator.MemoryAccount;

/** Numbers distinct byte strings from zero, and keeps a copy of each. Many threads may look up while none adds. */
final class BytesTable {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int FIRST_CAPACITY = 16;
    private static final int WORD_BY_WORD = 32;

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

    /** The value's number, or -1 if it is new and is not to be added. */
    int number(byte[] bytes, int start, int length, boolean add) {
        int hash = hash(bytes, start, length);
        int mask = slots.length - 1;
        for (int position = hash & mask; slots[position] != 0; position = (position + 1) & mask) {
            int entry = Slots.candidate(slots[position], hash, mask);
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
        Slots.add(slots, hash, size);
        return size++;
    }

    private void grow(long capacity) {
        offsets = memory.grow(offsets, capacity + 1);
        hashes = memory.grow(hashes, capacity);
        int oldSlots = slots.length;
        slots = memory.ints(2 * capacity);
        memory.release((long) Integer.BYTES * oldSlots);
        for (int entry = 0; entry < size; entry++) {
            Slots.add(slots, hashes[entry], entry);
        }
    }

    private static int hash(byte[] bytes, int start, int length) {
        long hash = Slots.mix(0, length);
        for (int done = 0; done < length; done += Long.BYTES) {
            hash = Slots.mix(hash, word(bytes, start + done, length - done));
        }
        return Slots.finish(hash);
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
