package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import java.util.Objects;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.jspecify.annotations.Nullable;

/** The two encodings of booleans. */
final class BooleanValues {
    private BooleanValues() {}

    static final class Packed implements PageValues {
        private final byte[] data;
        private final int start;
        private final long bits;
        private int next;

        Packed(PageBytes input) {
            data = input.data;
            bits = (long) input.remaining() * Byte.SIZE;
            start = input.claim(input.remaining());
        }

        @Override
        public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
            int first = next;
            skip(count);
            boolean[] values = new boolean[picks.size()];
            for (int row = 0; row < values.length; row++) {
                int bit = first + picks.row(row);
                values[row] = ((data[start + (bit >>> 3)] >>> (bit & 7)) & 1) != 0;
            }
            return new BooleanVector(Types.BooleanType.get(), values.length, nulls, values);
        }

        @Override
        public void skip(int count) {
            Objects.checkFromIndexSize(next, count, bits);
            next += count;
        }
    }

    static final class Runs implements PageValues {
        private final HybridDecoder runs;

        Runs(PageBytes input) {
            runs = new HybridDecoder(input.sized(), 1);
        }

        @Override
        public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
            int[] bits = new int[count];
            runs.read(bits, count);
            boolean[] values = new boolean[picks.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = bits[picks.row(row)] != 0;
            }
            return new BooleanVector(Types.BooleanType.get(), values.length, nulls, values);
        }

        @Override
        public void skip(int count) {
            runs.skip(count);
        }
    }
}
