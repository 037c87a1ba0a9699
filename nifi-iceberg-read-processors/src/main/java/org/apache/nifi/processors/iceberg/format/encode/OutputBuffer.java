package org.apache.nifi.processors.iceberg.format.encode;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing array of encoded bytes, for one thread. */
public final class OutputBuffer {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] bytes;
    private int size;

    public OutputBuffer(int capacity) {
        this(new byte[capacity]);
    }

    /** Empty, and writes over the array. */
    OutputBuffer(byte[] spare) {
        bytes = spare;
    }

    /** Eight bytes as one number, the first byte lowest. */
    public static long wordAt(byte[] source, int offset) {
        return (long) WORDS.get(source, offset);
    }

    public static void setWord(byte[] target, int offset, long word) {
        WORDS.set(target, offset, word);
    }

    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    /** Drops the bytes past this size, or takes in those that were put straight into the array. */
    public void setSize(int newSize) {
        size = newSize;
    }

    public void put(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    /** The lowest {@code count} bytes of the word, lowest first. One store serves for any count up to eight. */
    public void putWord(long word, int count) {
        reserve(Long.BYTES);
        WORDS.set(bytes, size, word);
        size += count;
    }

    public void put(byte[] source) {
        put(source, 0, source.length);
    }

    public void put(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
    }

    public void put(OutputBuffer source) {
        put(source.bytes, 0, source.size);
    }

    public void putAscii(String text) {
        put(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    /** Seven bits to a byte, as Avro and Parquet both have it. */
    public void putVarint(long unsigned) {
        reserve(10);
        long rest = unsigned;
        int position = size;
        while ((rest & ~0x7FL) != 0) {
            bytes[position++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[position] = (byte) rest;
        size = position + 1;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write(bytes, 0, size);
    }

    public void reserve(int count) {
        if (bytes.length - size < count) {
            grow(count);
        }
    }

    private void grow(int count) {
        bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, count), size + size / 2));
    }
}
