package org.apache.nifi.processors.iceberg.format.parquet;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.format.encode.InvalidValues;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Strings and binary, and the types of a fixed length: UUIDs and large decimals among them. */
final class ParquetByteArrays extends ParquetValues {
    private static final int LONGEST_BOUND = 1024;

    private final String name;
    /** Zero where each value is preceded by its length. */
    private final int fixedLength;

    private final boolean decimal;
    private int[] starts = new int[32];
    private int[] ends = new int[32];
    /** One more than the code, so that zero marks a free place. */
    private int[] places = new int[64];

    private byte @Nullable [] smallest;
    private byte @Nullable [] largest;

    ParquetByteArrays(PrimitiveType type) {
        this.name = type.getName();
        this.fixedLength = type.getTypeLength();
        this.decimal = type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
    }

    @Override
    boolean findCodes(Vector vector, int[] codes, int offset) {
        BytesVector values = bytesOf(vector);
        for (int row = 0; row < values.size(); row++) {
            int code = codeOf(values.data(), values.start(row), values.end(row));
            if (code < 0) {
                return false;
            }
            codes[offset + row] = code;
        }
        return true;
    }

    private int codeOf(byte[] data, int start, int end) {
        int place = placeOf(data, start, end);
        if (places[place] != 0) {
            return places[place] - 1;
        }
        if (!hasRoomFor(end - start)) {
            return -1;
        }
        putPlain(data, start, end, dictionary);
        ends[entries] = dictionary.size();
        starts[entries] = dictionary.size() - (end - start);
        places[place] = ++entries;
        if (entries == starts.length) {
            starts = Arrays.copyOf(starts, entries * 2);
            ends = Arrays.copyOf(ends, entries * 2);
            places = new int[entries * 4];
            for (int code = 0; code < entries; code++) {
                places[placeOf(dictionary.array(), starts[code], ends[code])] = code + 1;
            }
        }
        return entries - 1;
    }

    private int placeOf(byte[] data, int start, int end) {
        int hash = 0;
        for (int position = start; position < end; position++) {
            hash = hash * 257 + data[position];
        }
        int mask = places.length - 1;
        int place = hash * 0x9E3779B9 >>> Integer.numberOfLeadingZeros(mask);
        while (places[place] != 0
                && !Arrays.equals(
                        data, start, end, dictionary.array(), starts[places[place] - 1], ends[places[place] - 1])) {
            place = (place + 1) & mask;
        }
        return place;
    }

    @Override
    void writePlain(List<Vector> vectors, OutputBuffer out) {
        for (Vector vector : vectors) {
            BytesVector values = bytesOf(vector);
            for (int row = 0; row < values.size(); row++) {
                putPlain(values.data(), values.start(row), values.end(row), out);
            }
        }
    }

    private void putPlain(byte[] data, int start, int end, OutputBuffer out) {
        if (fixedLength == 0) {
            out.putWord(end - start, Integer.BYTES);
        } else if (end - start != fixedLength) {
            throw InvalidValues.wrongLength(name, end - start, fixedLength);
        }
        out.put(data, start, end - start);
        // One byte more than a bound may have is enough to rank a value, and to rule it out.
        int kept = Math.min(end, start + LONGEST_BOUND + 1);
        if (smallest == null || compare(data, start, end, smallest) < 0) {
            smallest = Arrays.copyOfRange(data, start, kept);
        }
        if (largest == null || compare(data, start, end, largest) > 0) {
            largest = Arrays.copyOfRange(data, start, kept);
        }
    }

    private int compare(byte[] data, int start, int end, byte[] bound) {
        if (start < end && bound.length > 0 && data[start] != bound[0]) {
            return decimal ? data[start] - bound[0] : Byte.compareUnsigned(data[start], bound[0]);
        }
        return Arrays.compareUnsigned(data, start, end, bound, 0, bound.length);
    }

    /** Decimals become two's complement, the highest byte first. */
    private BytesVector bytesOf(Vector vector) {
        if (vector instanceof BytesVector bytes) {
            return bytes;
        }
        byte[] data = new byte[vector.size() * fixedLength];
        int[] from = new int[vector.size()];
        int[] to = new int[vector.size()];
        for (int row = 0; row < vector.size(); row++) {
            from[row] = row * fixedLength;
            to[row] = from[row] + fixedLength;
            if (vector instanceof LongVector longs) {
                putUnscaled(longs.values()[row], data, from[row]);
            } else {
                putUnscaled(((WideDecimalVector) vector).values()[row], data, from[row]);
            }
        }
        return new BytesVector(vector.type(), vector.size(), null, data, from, to);
    }

    private void putUnscaled(long value, byte[] data, int start) {
        long rest = value;
        for (int position = start + fixedLength - 1; position >= start; position--) {
            data[position] = (byte) rest;
            rest >>= 8;
        }
        if (rest != data[start] >> 7) {
            throw InvalidValues.tooLarge(name);
        }
    }

    private void putUnscaled(BigInteger value, byte[] data, int start) {
        byte[] bytes = value.toByteArray();
        int padding = fixedLength - bytes.length;
        if (padding < 0) {
            throw InvalidValues.tooLarge(name);
        }
        Arrays.fill(data, start, start + padding, (byte) (bytes[0] >> 7));
        System.arraycopy(bytes, 0, data, start + padding, bytes.length);
    }

    @Override
    void setBounds(Statistics statistics) {
        if (smallest != null && largest != null && Math.max(smallest.length, largest.length) <= LONGEST_BOUND) {
            statistics.setMin_value(smallest).setMax_value(largest);
        }
    }
}
