package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A position in a part of a decompressed page. The array is longer than the page and may hold an earlier one's bytes, so
 * every decoder claims its bytes here before it reads them. Running out is an IndexOutOfBoundsException.
 */
public final class PageBytes {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    public final byte[] data;
    private final int limit;
    private int position;

    public PageBytes(byte[] data, int position, int limit) {
        this.data = data;
        this.position = position;
        this.limit = limit;
    }

    public static long longAt(byte[] data, int offset) {
        return (long) LONGS.get(data, offset);
    }

    static int intAt(byte[] data, int offset) {
        return (int) INTS.get(data, offset);
    }

    /** A bit-packed number of up to 64 bits, the lowest first. */
    static long bitsAt(byte[] data, int start, long bit, int width) {
        int at = start + (int) (bit >>> 3);
        int shift = (int) (bit & 7);
        long bits = longAt(data, at) >>> shift;
        if (width + shift > Long.SIZE) {
            bits |= (long) data[at + Long.BYTES] << (Long.SIZE - shift);
        }
        return width == Long.SIZE ? bits : bits & ((1L << width) - 1);
    }

    public int remaining() {
        return limit - position;
    }

    /** Moves past some bytes, and returns where they start. */
    public int claim(long count) {
        if (count < 0 || count > limit - position) {
            throw new IndexOutOfBoundsException("a page ends before its last value");
        }
        int start = position;
        position += (int) count;
        return start;
    }

    public PageBytes slice(long count) {
        int start = claim(count);
        return new PageBytes(data, start, position);
    }

    /** A part that begins with its own length. */
    public PageBytes sized() {
        return slice(readInt());
    }

    int readByte() {
        return data[claim(1)] & 0xFF;
    }

    int readInt() {
        return intAt(data, claim(Integer.BYTES));
    }

    long readVarint() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new IndexOutOfBoundsException("a number is longer than 64 bits");
    }

    long readZigzag() {
        long value = readVarint();
        return (value >>> 1) ^ -(value & 1);
    }
}
