package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import java.util.Arrays;
import java.util.Objects;

/** Decodes Parquet's mix of repeated and bit-packed runs, which holds levels, dictionary codes and booleans. */
public final class HybridDecoder {
    private static final int GROUP = 8;

    /** What a long holds that is loaded at any bit. */
    private static final int BITS_PER_LOAD = 56;

    private final PageBytes input;
    private final byte[] data;
    private final int width;
    private final long mask;
    private boolean packed;
    private int repeated;
    private int runStart;
    private int runIndex;
    private int runLength;

    public HybridDecoder(PageBytes input, int width) {
        if (width > Integer.SIZE) {
            throw new IndexOutOfBoundsException("codes of " + width + " bits");
        }
        this.input = input;
        this.data = input.data;
        this.width = width;
        this.mask = (1L << width) - 1;
    }

    /** Whether the next values are all one value, as far as the current run shows. */
    public boolean repeats(int value, int count) {
        startRun();
        return !packed && repeated == value && runLength - runIndex >= count;
    }

    public void read(int[] target, int count) {
        for (int done = 0; done < count; ) {
            startRun();
            int step = Math.min(runLength - runIndex, count - done);
            if (packed) {
                unpack(target, done, step);
            } else {
                Arrays.fill(target, done, done + step, repeated);
            }
            runIndex += step;
            done += step;
        }
    }

    /** Reads values of one bit into words that are zero, of which there is one to spare. */
    void readBits(long[] target, int count) {
        for (int done = 0; done < count; ) {
            startRun();
            int step = Math.min(Math.min(runLength - runIndex, count - done), BITS_PER_LOAD);
            long run = packed
                    ? PageBytes.longAt(data, runStart + (runIndex >>> 3)) >>> (runIndex & 7)
                    : -(long) Objects.checkIndex(repeated, 2);
            run &= (1L << step) - 1;
            target[done >>> 6] |= run << done;
            target[(done >>> 6) + 1] |= run >>> 1 >>> ~done;
            runIndex += step;
            done += step;
        }
    }

    /**
     * Moves past {@code count} values, and gives only those that are picked. The picks ascend, but for the 0 of a NULL, which
     * gets any of the values.
     */
    int[] readPicked(int count, int[] picks, int size) {
        int[] picked = new int[size];
        int index = 0;
        for (int done = 0; done < count; ) {
            startRun();
            int end = done + Math.min(runLength - runIndex, count - done);
            if (packed) {
                for (; index < size && picks[index] < end; index++) {
                    picked[index] = valueAt((long) (runIndex + Math.max(0, picks[index] - done)) * width);
                }
            } else {
                for (; index < size && picks[index] < end; index++) {
                    picked[index] = repeated;
                }
            }
            runIndex += end - done;
            done = end;
        }
        return picked;
    }

    public void skip(int count) {
        for (int done = 0; done < count; ) {
            startRun();
            int step = Math.min(runLength - runIndex, count - done);
            runIndex += step;
            done += step;
        }
    }

    private void startRun() {
        while (runIndex == runLength) {
            long header = input.readVarint();
            long count = Math.min(header >>> 1, Integer.MAX_VALUE);
            packed = (header & 1) == 1;
            runIndex = 0;
            if (packed) {
                // Some writers leave out the padding of the last group.
                long bytes = Math.min(count * width, input.remaining());
                runStart = input.claim(bytes);
                runLength = (int) Math.min(width == 0 ? count * GROUP : bytes * Byte.SIZE / width, Integer.MAX_VALUE);
            } else {
                int bytes = Math.ceilDiv(width, Byte.SIZE);
                repeated = (int) (PageBytes.longAt(data, input.claim(bytes)) & ((1L << (bytes * Byte.SIZE)) - 1));
                runLength = (int) count;
            }
        }
    }

    private void unpack(int[] target, int offset, int count) {
        int lead = Math.min(count, -runIndex & (GROUP - 1));
        int groups = width <= Short.SIZE ? (count - lead) / GROUP : 0;
        unpackEach(runIndex, target, offset, lead);
        int from = runStart + (runIndex + lead) / GROUP * width;
        if (width <= Byte.SIZE) {
            unpackNarrowGroups(from, target, offset + lead, groups);
        } else {
            unpackWideGroups(from, target, offset + lead, groups);
        }
        int done = lead + groups * GROUP;
        unpackEach(runIndex + done, target, offset + done, count - done);
    }

    private void unpackEach(int first, int[] target, int offset, int count) {
        long bit = (long) first * width;
        for (int index = 0; index < count; index++, bit += width) {
            target[offset + index] = valueAt(bit);
        }
    }

    private int valueAt(long bitOfRun) {
        return (int) ((PageBytes.longAt(data, runStart + (int) (bitOfRun >>> 3)) >>> (bitOfRun & 7)) & mask);
    }

    /** Eight values lie in one long. */
    private void unpackNarrowGroups(int from, int[] target, int offset, int groups) {
        for (int group = 0; group < groups; group++) {
            long bits = PageBytes.longAt(data, from + group * width);
            putFour(bits, target, offset + group * GROUP);
            putFour(bits >>> (4 * width), target, offset + group * GROUP + 4);
        }
    }

    /** Four values lie in one long. At an odd width, the second four begin in the middle of a byte. */
    private void unpackWideGroups(int from, int[] target, int offset, int groups) {
        for (int group = 0; group < groups; group++) {
            int start = from + group * width;
            putFour(PageBytes.longAt(data, start), target, offset + group * GROUP);
            putFour(
                    PageBytes.longAt(data, start + width / 2) >>> (4 * (width & 1)),
                    target,
                    offset + group * GROUP + 4);
        }
    }

    private void putFour(long bits, int[] target, int offset) {
        long second = bits >>> width;
        long third = second >>> width;
        target[offset] = (int) (bits & mask);
        target[offset + 1] = (int) (second & mask);
        target[offset + 2] = (int) (third & mask);
        target[offset + 3] = (int) ((third >>> width) & mask);
    }
}
