package org.apache.nifi.processors.iceberg.spill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.jspecify.annotations.Nullable;

/** Reads what {@link BatchEncoder} wrote. Strings stay where they lie in the block. */
public final class BatchDecoder {
    private final ByteBuffer in;

    private BatchDecoder(byte[] block, int start) {
        in = ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN).position(start);
    }

    /** @param block has a word to spare after the rows */
    public static Batch decode(byte[] block, int start, Types.StructType type, int rows) {
        return new Batch(type, new BatchDecoder(block, start).readFields(type, rows), rows);
    }

    private List<Vector> readFields(Type.NestedType type, int rows) {
        List<Vector> fields = new ArrayList<>(type.fields().size());
        type.fields().forEach(field -> fields.add(read(field.type(), rows)));
        return fields;
    }

    private Vector read(Type type, int rows) {
        int flags = in.get();
        boolean[] nulls = (flags & BatchEncoder.HAS_NULLS) == 0 ? null : readBooleans(rows);
        if ((flags & BatchEncoder.WIDE) != 0) {
            long[] words = new long[2 * rows];
            Arrays.setAll(words, word -> in.getLong());
            return new WideDecimalVector(type, rows, nulls, words);
        }
        return switch (type.typeId()) {
            case BOOLEAN, UNKNOWN -> new BooleanVector(type, rows, nulls, readBooleans(rows));
            case INTEGER, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO, DECIMAL ->
                new LongVector(type, rows, nulls, readLongs(rows));
            case FLOAT, DOUBLE -> {
                double[] values = new double[rows];
                Arrays.setAll(values, row -> in.getDouble());
                yield new DoubleVector(type, rows, nulls, values);
            }
            case STRING, UUID, FIXED, BINARY, GEOMETRY, GEOGRAPHY, VARIANT -> readBytes(type, rows, nulls);
            case STRUCT -> new StructVector(type.asStructType(), rows, nulls, readFields(type.asStructType(), rows));
            case LIST -> {
                int[] offsets = readOffsets(rows);
                yield new ListVector(
                        type.asListType(),
                        rows,
                        nulls,
                        offsets,
                        read(type.asListType().elementType(), offsets[rows]));
            }
            case MAP -> {
                int[] offsets = readOffsets(rows);
                List<Vector> entries = readFields(type.asMapType(), offsets[rows]);
                yield new MapVector(type.asMapType(), rows, nulls, offsets, entries.getFirst(), entries.getLast());
            }
        };
    }

    private boolean[] readBooleans(int rows) {
        boolean[] values = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            values[row] = in.get() != 0;
        }
        return values;
    }

    private long[] readLongs(int rows) {
        int width = in.get();
        long least = in.getLong();
        long mask = width == Long.BYTES ? -1 : (1L << (Byte.SIZE * width)) - 1;
        long[] values = new long[rows];
        int at = in.position();
        for (int row = 0; row < rows; row++) {
            values[row] = least + (in.getLong(at + row * width) & mask);
        }
        in.position(at + rows * width);
        return values;
    }

    private int[] readOffsets(int rows) {
        long[] lengths = readLongs(rows);
        int[] offsets = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] = offsets[row] + (int) lengths[row];
        }
        return offsets;
    }

    private Vector readBytes(Type type, int rows, boolean @Nullable [] nulls) {
        long[] lengths = readLongs(rows);
        int[] starts = new int[rows];
        int[] ends = new int[rows];
        int at = in.position();
        for (int row = 0; row < rows; row++) {
            starts[row] = at;
            at += (int) lengths[row];
            ends[row] = at;
        }
        in.position(at);
        return new BytesVector(type, rows, nulls, in.array(), starts, ends);
    }
}
