package org.apache.nifi.processors.iceberg.spill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.Int128;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.jspecify.annotations.Nullable;

/**
 * Rows as bytes, a column after the other. Each column is a byte of flags, its NULLs if it has any, and its values. Only
 * the process that wrote them reads them, so they have no version.
 */
public final class BatchEncoder {
    static final int HAS_NULLS = 1;
    static final int WIDE = 2;

    private ByteBuffer out;

    private BatchEncoder(int capacity) {
        out = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static ByteBuffer encode(Batch batch, int[] rows) {
        BatchEncoder encoder =
                new BatchEncoder(64 + 8 * rows.length * batch.columns().size());
        batch.columns().forEach(column -> encoder.write(column, rows));
        return encoder.out;
    }

    private void write(Vector column, int[] rows) {
        boolean[] nulls = column.takeNulls(rows, rows.length);
        makeRoom(1);
        out.put((byte) ((nulls == null ? 0 : HAS_NULLS) | (column instanceof WideDecimalVector ? WIDE : 0)));
        if (nulls != null) {
            writeBooleans(nulls);
        }
        switch (column) {
            case BooleanVector booleans ->
                writeBooleans(booleans.take(rows, rows.length).values());
            case LongVector longs -> writeLongs(pick(longs.values(), rows));
            case DoubleVector doubles -> {
                makeRoom((long) Double.BYTES * rows.length);
                double[] values = doubles.values();
                for (int row : rows) {
                    out.putDouble(values[row]);
                }
            }
            case WideDecimalVector decimals -> {
                makeRoom(2L * Long.BYTES * rows.length);
                Int128 value = new Int128();
                for (int row : rows) {
                    out.putLong(decimals.read(row, value).high()).putLong(value.low());
                }
            }
            case BytesVector bytes -> writeBytes(bytes, rows, nulls);
            case StructVector struct -> struct.fields().forEach(field -> write(field, rows));
            case ListVector list -> write(list.elements(), writeRanges(list.offsets(), rows));
            case MapVector map -> {
                int[] entries = writeRanges(map.offsets(), rows);
                write(map.keys(), entries);
                write(map.values(), entries);
            }
        }
    }

    private static long[] pick(long[] values, int[] rows) {
        long[] picked = new long[rows.length];
        for (int i = 0; i < rows.length; i++) {
            picked[i] = values[rows[i]];
        }
        return picked;
    }

    private void writeBooleans(boolean[] values) {
        makeRoom(values.length);
        for (boolean value : values) {
            out.put((byte) (value ? 1 : 0));
        }
    }

    /** The least, and each value's distance from it in as few bytes as the greatest needs. */
    private void writeLongs(long[] values) {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (long value : values) {
            least = Math.min(least, value);
            greatest = Math.max(greatest, value);
        }
        int width = Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(greatest - least), Byte.SIZE);
        makeRoom(1 + 2 * Long.BYTES + (long) width * values.length);
        out.put((byte) width).putLong(least);
        int at = out.position();
        for (long value : values) {
            out.putLong(at, value - least);
            at += width;
        }
        out.position(at);
    }

    private void writeBytes(BytesVector values, int[] rows, boolean @Nullable [] nulls) {
        long[] lengths = new long[rows.length];
        long total = 0;
        for (int i = 0; i < rows.length; i++) {
            lengths[i] = nulls != null && nulls[i] ? 0 : values.length(rows[i]);
            total += lengths[i];
        }
        writeLongs(lengths);
        makeRoom(total);

        int at = out.position();
        for (int i = 0; i < rows.length; i++) {
            System.arraycopy(values.data(), values.start(rows[i]), out.array(), at, (int) lengths[i]);
            at += (int) lengths[i];
        }
        out.position(at);
    }

    /** Writes how many children each row has, and returns them all. */
    private int[] writeRanges(int[] offsets, int[] rows) {
        writeLongs(Arrays.stream(rows)
                .mapToLong(row -> offsets[row + 1] - offsets[row])
                .toArray());
        return Arrays.stream(rows)
                .flatMap(row -> IntStream.range(offsets[row], offsets[row + 1]))
                .toArray();
    }

    private void makeRoom(long bytes) {
        if (out.remaining() < bytes) {
            int capacity = Math.toIntExact(out.position() + bytes + Math.min(out.position() + bytes, 1 << 18));
            out = ByteBuffer.wrap(Arrays.copyOf(out.array(), capacity))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .position(out.position());
        }
    }
}
