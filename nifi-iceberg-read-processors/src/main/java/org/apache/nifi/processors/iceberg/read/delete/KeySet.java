package org.apache.nifi.processors.iceberg.read.delete;

import java.util.Arrays;
import org.apache.nifi.processors.iceberg.batch.RowKeys;

/** A set of byte strings in three arrays, with no object for each. Once filled, it is safe for several threads. */
final class KeySet {
    private byte[] data = new byte[64];
    private int[] offsets = new int[9];

    /** Open addressing: a key's number plus one, or 0 where the slot is free. */
    private int[] slots = new int[16];

    private int size;

    static int hash(byte[] key, int from, int to) {
        long hash = to - from;
        for (int at = from; at < to; at++) {
            hash = (hash + key[at]) * 0x9E37_79B9_7F4A_7C15L;
            hash ^= hash >>> 32;
        }
        return (int) hash;
    }

    int size() {
        return size;
    }

    long bytes() {
        return data.length + 4L * offsets.length + 4L * slots.length;
    }

    boolean contains(byte[] key, int length, int hash) {
        return slots[slotOf(key, 0, length, hash)] != 0;
    }

    void addAll(RowKeys keys, int rows) {
        for (int row = 0; row < rows; row++) {
            int length = keys.encode(row);
            add(keys.buffer(), 0, length);
        }
    }

    void addAll(KeySet other) {
        for (int key = 0; key < other.size; key++) {
            add(other.data, other.offsets[key], other.offsets[key + 1]);
        }
    }

    void add(byte[] key, int from, int to) {
        int slot = slotOf(key, from, to, hash(key, from, to));
        if (slots[slot] != 0) {
            return;
        }
        int end = Math.addExact(offsets[size], to - from);
        if (end > data.length) {
            data = Arrays.copyOf(data, Math.max(end, data.length + data.length / 2));
        }
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, offsets.length + offsets.length / 2);
        }
        System.arraycopy(key, from, data, offsets[size], to - from);
        offsets[++size] = end;
        slots[slot] = size;
        if (size > slots.length / 8 * 5) {
            rehash();
        }
    }

    private void rehash() {
        slots = new int[Math.multiplyExact(slots.length, 2)];
        for (int key = 0; key < size; key++) {
            slots[slotOf(data, offsets[key], offsets[key + 1], hash(data, offsets[key], offsets[key + 1]))] = key + 1;
        }
    }

    private int slotOf(byte[] key, int from, int to, int hash) {
        int mask = slots.length - 1;
        int slot = hash & mask;
        while (slots[slot] != 0
                && !Arrays.equals(data, offsets[slots[slot] - 1], offsets[slots[slot]], key, from, to)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
