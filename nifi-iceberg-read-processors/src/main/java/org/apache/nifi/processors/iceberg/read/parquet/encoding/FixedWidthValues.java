package org.apache.nifi.processors.iceberg.read.parquet.encoding;

import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Plain values that all have the same size. Byte strings stay where they are, on the page. */
record FixedWidthValues(PageBytes input, PrimitiveTypeName physical, int width, Type type) implements PageValues {
    /** Undoes BYTE_STREAM_SPLIT, which stores all first bytes, then all second bytes, and so on. */
    static PageBytes interleave(PageBytes streams, int width) {
        if (streams.remaining() % width != 0) {
            throw new IndexOutOfBoundsException("a page's byte streams differ in length");
        }
        int count = streams.remaining() / width;
        byte[] plain = new byte[count * width];
        for (int stream = 0; stream < width; stream++) {
            int start = streams.claim(count);
            for (int value = 0; value < count; value++) {
                plain[value * width + stream] = streams.data[start + value];
            }
        }
        return new PageBytes(plain, 0, plain.length);
    }

    @Override
    public Vector read(int count, RowSelection picks, boolean @Nullable [] nulls) {
        int start = input.claim((long) count * width);
        return switch (physical) {
            case INT32 -> new LongVector(type, picks.size(), nulls, ints(start, picks));
            case INT64 -> new LongVector(type, picks.size(), nulls, longs(start, picks));
            case FLOAT -> new DoubleVector(type, picks.size(), nulls, floats(start, picks));
            case DOUBLE -> new DoubleVector(type, picks.size(), nulls, doubles(start, picks));
            default -> bytes(start, picks, nulls);
        };
    }

    private long[] ints(int start, RowSelection picks) {
        long[] values = new long[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = PageBytes.intAt(input.data, start + picks.row(row) * Integer.BYTES);
        }
        return values;
    }

    private long[] longs(int start, RowSelection picks) {
        long[] values = new long[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = PageBytes.longAt(input.data, start + picks.row(row) * Long.BYTES);
        }
        return values;
    }

    private double[] floats(int start, RowSelection picks) {
        double[] values = new double[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = Float.intBitsToFloat(PageBytes.intAt(input.data, start + picks.row(row) * Float.BYTES));
        }
        return values;
    }

    private double[] doubles(int start, RowSelection picks) {
        double[] values = new double[picks.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = Double.longBitsToDouble(PageBytes.longAt(input.data, start + picks.row(row) * Double.BYTES));
        }
        return values;
    }

    private Vector bytes(int start, RowSelection picks, boolean @Nullable [] nulls) {
        int[] starts = new int[picks.size()];
        int[] ends = new int[picks.size()];
        for (int row = 0; row < starts.length; row++) {
            starts[row] = start + picks.row(row) * width;
            ends[row] = starts[row] + width;
        }
        return new BytesVector(type, starts.length, nulls, input.data, starts, ends);
    }

    @Override
    public void skip(int count) {
        input.claim((long) count * width);
    }
}
