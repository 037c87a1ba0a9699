package org.apache.nifi.processors.iceberg.format.encode;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Runs of bytes that are copied again and again. Short ones move as whole words, so a copy may write past their end. */
final class ByteRuns {
    /** The most bytes that a copy writes beyond the piece. */
    static final int OVERRUN = 4 * Long.BYTES;

    private final byte[] bytes;
    private final int[] offsets;
    private final int longest;

    /** @param offsets where each piece starts, and where the last ends */
    ByteRuns(byte[] bytes, int[] offsets) {
        this.bytes = Arrays.copyOf(bytes, offsets[offsets.length - 1] + OVERRUN);
        this.offsets = offsets;
        this.longest = IntStream.range(1, offsets.length)
                .map(next -> offsets[next] - offsets[next - 1])
                .max()
                .orElse(0);
    }

    static ByteRuns of(byte[] only) {
        return new ByteRuns(only, new int[] {0, only.length});
    }

    int longest() {
        return longest;
    }

    /** Appends the piece {@code codes[first + i]} at {@code ends[i]}, for each of {@code count} rows. */
    void append(int[] codes, int first, int count, int[] ends, byte[] target) {
        if (longest <= OVERRUN / 2) {
            appendTwoWords(codes, first, count, ends, target);
        } else if (longest <= OVERRUN) {
            appendFourWords(codes, first, count, ends, target);
        } else {
            appendAny(codes, first, count, ends, target);
        }
    }

    private void appendTwoWords(int[] codes, int first, int count, int[] ends, byte[] target) {
        for (int row = 0; row < count; row++) {
            int code = codes[first + row];
            int start = offsets[code];
            int at = ends[row];
            ends[row] = at + offsets[code + 1] - start;
            copyTwoWords(start, target, at);
        }
    }

    private void appendFourWords(int[] codes, int first, int count, int[] ends, byte[] target) {
        for (int row = 0; row < count; row++) {
            int code = codes[first + row];
            int start = offsets[code];
            int at = ends[row];
            ends[row] = at + offsets[code + 1] - start;
            copyTwoWords(start, target, at);
            copyTwoWords(start + 2 * Long.BYTES, target, at + 2 * Long.BYTES);
        }
    }

    private void appendAny(int[] codes, int first, int count, int[] ends, byte[] target) {
        for (int row = 0; row < count; row++) {
            int code = codes[first + row];
            int length = offsets[code + 1] - offsets[code];
            System.arraycopy(bytes, offsets[code], target, ends[row], length);
            ends[row] += length;
        }
    }

    private void copyTwoWords(int start, byte[] target, int at) {
        long low = OutputBuffer.wordAt(bytes, start);
        long high = OutputBuffer.wordAt(bytes, start + Long.BYTES);
        OutputBuffer.setWord(target, at, low);
        OutputBuffer.setWord(target, at + Long.BYTES, high);
    }
}
