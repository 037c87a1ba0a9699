package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.jspecify.annotations.Nullable;

/** The three delta encodings. The numbers of a page are decoded at once, since each depends on all before it. */
final class DeltaValues {

    private DeltaValues() {}

    /** Reads DELTA_BINARY_PACKED numbers, and leaves the input after them. */
    private static long[] unpack(PageBytes input, int most, boolean narrow) {
        long blockSize = input.readVarint();
        long miniblocks = input.readVarint();
        long count = input.readVarint();
        if (count < 0
                || count > most
                || miniblocks <= 0
                || blockSize < miniblocks
                || blockSize > Integer.MAX_VALUE
                || blockSize / miniblocks % Byte.SIZE != 0) {
            throw new IndexOutOfBoundsException("the header of a delta encoding is invalid");
        }
        int miniblockSize = (int) (blockSize / miniblocks);
        long[] values = new long[ReadLimits.allocatable(count * Long.BYTES, "a decoded page") / Long.BYTES];
        long first = input.readZigzag();
        if (count > 0) {
            values[0] = first;
        }
        for (int done = 1; done < values.length; ) {
            long smallest = input.readZigzag();
            int widths = input.claim(miniblocks);
            for (int miniblock = 0; miniblock < miniblocks && done < values.length; miniblock++) {
                int width = Objects.checkIndex(input.data[widths + miniblock], Long.SIZE + 1);
                int size = Math.min(miniblockSize, values.length - done);
                // Some writers leave out the padding of the last miniblock.
                long padded = Math.min((long) miniblockSize / Byte.SIZE * width, input.remaining());
                int start = input.claim(Math.max(padded, Math.ceilDiv((long) size * width, Byte.SIZE)));
                addDeltas(input.data, start, width, smallest, values, done, size);
                done += size;
            }
        }
        for (int index = 0; narrow && index < values.length; index++) {
            values[index] = (int) values[index];
        }
        return values;
    }

    private static void addDeltas(
            byte[] data, int start, int width, long smallest, long[] values, int offset, int size) {

        long value = values[offset - 1];
        long bit = 0;
        for (int index = 0; index < size; index++, bit += width) {
            value += smallest + PageBytes.bitsAt(data, start, bit, width);
            values[offset + index] = value;
        }
    }

    static final class Numbers implements PageValues {
        private final long[] all;
        private final Type type;
        private int next;

        Numbers(PageBytes input, int entries, Type type) {
            this.all = unpack(input, entries, type.typeId() == Type.TypeID.INTEGER);
            this.type = type;
        }

        @Override
        public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
            int first = next;
            skip(count);
            long[] values = new long[picks.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = all[first + picks.row(row)];
            }
            return new LongVector(type, values.length, nulls, values);
        }

        @Override
        public void skip(int count) {
            next = Objects.checkFromIndexSize(next, count, all.length) + count;
        }
    }

    /** All lengths, then all bytes, which stay on the page. */
    static final class Lengths implements PageValues {
        private final PageBytes input;
        private final long[] lengths;
        private final Type type;
        private int next;

        Lengths(PageBytes input, int entries, Type type) {
            this.input = input;
            this.lengths = unpack(input, entries, true);
            this.type = type;
        }

        @Override
        public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
            int[] starts = new int[count];
            int[] ends = new int[count];
            for (int value = 0; value < count; value++) {
                starts[value] = input.claim(lengths[next]);
                ends[value] = starts[value] + (int) lengths[next++];
            }
            return new BytesVector(type, picks.size(), nulls, input.data, picks.of(starts), picks.of(ends));
        }

        @Override
        public void skip(int count) {
            for (int value = 0; value < count; value++) {
                input.claim(lengths[next++]);
            }
        }
    }

    /** Each value is a prefix of the one before it and a suffix of its own, so a small page can hold huge values. */
    static final class Prefixes implements PageValues {
        private final PageBytes input;
        private final long[] prefixes;
        private final long[] suffixes;
        private final Type type;
        private final byte[] current;
        private int currentLength;
        private int next;

        Prefixes(PageBytes input, int entries, Type type) {
            this.input = input;
            this.prefixes = unpack(input, entries, true);
            this.suffixes = unpack(input, entries, true);
            this.type = type;
            long previous = 0;
            long longest = 0;
            for (int value = 0; value < prefixes.length; value++) {
                previous = Objects.checkIndex(prefixes[value], previous + 1)
                        + Objects.checkIndex(suffixes[value], input.remaining() + 1L);
                longest = Math.max(longest, previous);
            }
            current = new byte[(int) Objects.checkIndex(longest, input.remaining() + 1L)];
        }

        @Override
        public int mostValues() {
            return Math.max(1, ReadLimits.BATCH_BYTES / Math.max(1, current.length));
        }

        @Override
        public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
            long total = 0;
            for (int value = next; value < next + count; value++) {
                total += prefixes[value] + suffixes[value];
            }
            byte[] data = new byte[ReadLimits.allocatable(total, "a decoded page")];
            int[] starts = new int[count];
            int[] ends = new int[count];
            int used = 0;
            for (int value = 0; value < count; value++) {
                advance();
                System.arraycopy(current, 0, data, used, currentLength);
                starts[value] = used;
                used += currentLength;
                ends[value] = used;
            }
            return new BytesVector(type, picks.size(), nulls, data, picks.of(starts), picks.of(ends));
        }

        @Override
        public void skip(int count) {
            for (int value = 0; value < count; value++) {
                advance();
            }
        }

        private void advance() {
            int prefix = (int) prefixes[next];
            int suffix = (int) suffixes[next++];
            System.arraycopy(input.data, input.claim(suffix), current, prefix, suffix);
            currentLength = prefix + suffix;
        }
    }
}
