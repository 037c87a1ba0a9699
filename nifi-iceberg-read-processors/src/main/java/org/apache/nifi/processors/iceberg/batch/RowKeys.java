package org.apache.nifi.processors.iceberg.batch;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantValue;

/**
 * Encodes the values of some columns of a row as bytes that are equal exactly when the values are. NULL equals NULL, NaN
 * equals NaN, and -0.0 differs from 0.0. How a decimal is held, the order of a map's entries and the layout of a variant
 * make no difference. Keys compare only between columns of the same types, and are not for storing. Not thread-safe.
 */
public final class RowKeys {
    private static final int NULL = 0;
    private static final int PRESENT = 1;
    private static final int WIDE = 2;
    private static final int LONGEST_NUMBER = 10;

    private final Vector[] columns;
    private byte[] buffer = new byte[64];
    private int length;

    public RowKeys(List<Vector> columns) {
        this.columns = columns.toArray(Vector[]::new);
    }

    public byte[] key(int row) {
        int size = encode(row);
        return Arrays.copyOf(buffer, size);
    }

    /** Puts a row's key at the start of {@link #buffer()}, and returns its length. */
    public int encode(int row) {
        length = 0;
        for (Vector column : columns) {
            putValue(column, row);
        }
        return length;
    }

    /** Holds the last key. It may be another array after each call of {@link #encode}. */
    public byte[] buffer() {
        return buffer;
    }

    private void putValue(Vector vector, int row) {
        if (vector.isNull(row)) {
            putNumber(NULL);
            return;
        }
        if (vector instanceof WideDecimalVector wide && wide.values()[row].bitLength() >= Long.SIZE) {
            putNumber(WIDE);
            putBytes(wide.values()[row].toByteArray());
            return;
        }
        putNumber(PRESENT);
        switch (vector) {
            case LongVector longs -> putNumber(longs.values()[row]);
            case BytesVector bytes
            when bytes.type().isVariantType() ->
                putVariant(VariantValues.read(bytes, row).value());
            case BytesVector bytes -> putBytes(bytes.data(), bytes.start(row), bytes.length(row));
            case WideDecimalVector wide -> putNumber(wide.values()[row].longValue());
            case DoubleVector doubles -> putNumber(Long.reverseBytes(Double.doubleToLongBits(doubles.values()[row])));
            case BooleanVector booleans -> putNumber(booleans.values()[row] ? 1 : 0);
            case StructVector struct -> struct.fields().forEach(field -> putValue(field, row));
            case ListVector list -> {
                putNumber(list.offsets()[row + 1] - list.offsets()[row]);
                for (int element = list.offsets()[row]; element < list.offsets()[row + 1]; element++) {
                    putValue(list.elements(), element);
                }
            }
            case MapVector map -> {
                RowKeys entries = new RowKeys(List.of(map.keys(), map.values()));
                putNumber(map.offsets()[row + 1] - map.offsets()[row]);
                IntStream.range(map.offsets()[row], map.offsets()[row + 1])
                        .mapToObj(entries::key)
                        .sorted(Arrays::compare)
                        .forEachOrdered(this::putBytes);
            }
        }
    }

    private void putVariant(VariantValue value) {
        switch (value.type()) {
            case OBJECT -> {
                SortedSet<String> names = new TreeSet<>();
                value.asObject().fieldNames().forEach(names::add);
                putNumber(PhysicalType.OBJECT.ordinal());
                putNumber(names.size());
                for (String name : names) {
                    putText(name);
                    putVariant(value.asObject().get(name));
                }
            }
            case ARRAY -> {
                VariantArray array = value.asArray();
                putNumber(PhysicalType.ARRAY.ordinal());
                putNumber(array.numElements());
                for (int element = 0; element < array.numElements(); element++) {
                    putVariant(array.get(element));
                }
            }
            // Shredding may store an exact number in any of these types.
            case INT8, INT16, INT32, INT64, DECIMAL4, DECIMAL8, DECIMAL16 -> {
                putNumber(PhysicalType.DECIMAL16.ordinal());
                putText(new BigDecimal(value.asPrimitive().get().toString())
                        .stripTrailingZeros()
                        .toString());
            }
            case BINARY -> {
                putNumber(PhysicalType.BINARY.ordinal());
                putBytes(
                        ByteBuffers.toByteArray((ByteBuffer) value.asPrimitive().get()));
            }
            default -> {
                Object primitive = value.asPrimitive().get();
                putNumber(value.type().ordinal());
                putText(String.valueOf(primitive));
            }
        }
    }

    private void putText(String text) {
        putBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    private void putBytes(byte[] bytes) {
        putBytes(bytes, 0, bytes.length);
    }

    private void putBytes(byte[] bytes, int start, int count) {
        putNumber(count);
        reserve(count);
        System.arraycopy(bytes, start, buffer, length, count);
        length += count;
    }

    /** Seven bits to a byte, with the sign lowest, so that small numbers are short. */
    private void putNumber(long number) {
        reserve(LONGEST_NUMBER);
        long rest = (number << 1) ^ (number >> 63);
        while ((rest & ~0x7FL) != 0) {
            buffer[length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        buffer[length++] = (byte) rest;
    }

    private void reserve(int count) {
        if (count > buffer.length - length) {
            buffer = Arrays.copyOf(buffer, Math.max(Math.addExact(length, count), 2 * buffer.length));
        }
    }
}
