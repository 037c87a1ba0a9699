package org.apache.nifi.processors.iceberg.format.parquet;

import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;

/** Parquet's mix of runs and bit-packing, for levels and dictionary codes. Runs within a page are left to the compressor. */
final class HybridEncoder {
    private HybridEncoder() {}

    static int widthOf(int largest) {
        return Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(largest));
    }

    static void run(int value, int count, int width, OutputBuffer out) {
        out.putVarint((long) count << 1);
        out.putWord(value, Math.ceilDiv(width, 8));
    }

    static void packed(int[] values, int width, OutputBuffer out) {
        out.putVarint((long) Math.ceilDiv(values.length, 8) << 1 | 1);
        int end = out.size() + Math.ceilDiv(values.length, 8) * width;
        bits(values, width, out);
        while (out.size() < end) {
            out.put(0);
        }
    }

    /** The lowest bit first, with no header. */
    static void bits(int[] values, int width, OutputBuffer out) {
        long word = 0;
        int filled = 0;
        for (int value : values) {
            word |= (long) value << filled;
            filled += width;
            if (filled >= Long.SIZE) {
                out.putWord(word, Long.BYTES);
                filled -= Long.SIZE;
                word = (long) value >>> (width - filled);
            }
        }
        out.putWord(word, Math.ceilDiv(filled, 8));
    }
}
