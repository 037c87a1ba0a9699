package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.Int128;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Any values as bytes that are equal, and compare unsigned, as the values do. Inside a nested value NULL is greatest. */
public final class OrderedBytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int END = 0;
    private static final int VALUE = 1;
    private static final int NULL = 2;

    private final Int128 wide = new Int128();
    private byte[] data = new byte[256];
    private int used;

    private OrderedBytes() {}

    /** Refuses a type whose equal values can have different bytes. */
    public static void requireComparable(Type type) {
        if (type.isVariantType()) {
            throw IcebergReadException.unsupported(
                    "Rows cannot be grouped, joined or ordered by a VARIANT. Cast it to another type first");
        }
        if (type.isNestedType()) {
            type.asNestedType().fields().forEach(field -> requireComparable(field.type()));
        }
    }

    /** NULL rows stay NULL. */
    public static BytesVector of(Vector vector) {
        if (vector instanceof BytesVector bytes) {
            return bytes;
        }
        OrderedBytes output = new OrderedBytes();
        int[] starts = new int[vector.size()];
        int[] ends = new int[vector.size()];
        for (int row = 0; row < vector.size(); row++) {
            starts[row] = output.used;
            if (!vector.isNull(row)) {
                output.writeValue(vector, row);
            }
            ends[row] = output.used;
        }
        return new BytesVector(Types.BinaryType.get(), vector.size(), vector.nulls(), output.data, starts, ends);
    }

    private void writeNullable(Vector vector, int row) {
        write(vector.isNull(row) ? NULL : VALUE);
        if (!vector.isNull(row)) {
            writeValue(vector, row);
        }
    }

    private void writeValue(Vector vector, int row) {
        switch (vector) {
            case BytesVector bytes -> writeBytes(bytes, row);
            case StructVector struct -> struct.fields().forEach(field -> writeNullable(field, row));
            case ListVector list -> writeElements(list, row);
            case MapVector map -> writeEntries(map, row);
            case WideDecimalVector decimals ->
                writeWide(decimals.read(row, wide).high(), wide.low());
            case LongVector decimals
            when decimals.type().typeId() == Type.TypeID.DECIMAL ->
                writeWide(decimals.values()[row] >> 63, decimals.values()[row]);
            default -> writeUnsigned(OrderedLongs.of(vector, row) ^ Long.MIN_VALUE);
        }
    }

    /** In the order of their keys, since the order in which a map is stored is no part of its value. */
    private void writeEntries(MapVector map, int row) {
        int start = used;
        List<byte[]> entries = new ArrayList<>();
        for (int entry = map.offsets()[row]; entry < map.offsets()[row + 1]; entry++) {
            writeNullable(map.keys(), entry);
            writeNullable(map.values(), entry);
            entries.add(Arrays.copyOfRange(data, start, used));
            used = start;
        }
        entries.sort(Arrays::compareUnsigned);
        for (byte[] entry : entries) {
            for (byte part : entry) {
                write(part);
            }
        }
        write(END);
    }

    private void writeElements(ListVector list, int row) {
        for (int element = list.offsets()[row]; element < list.offsets()[row + 1]; element++) {
            writeNullable(list.elements(), element);
        }
        write(END);
    }

    /** A zero is followed by one, so that two zeros can end the value. */
    private void writeBytes(BytesVector bytes, int row) {
        for (int position = bytes.start(row); position < bytes.end(row); position++) {
            write(bytes.data()[position]);
            if (bytes.data()[position] == END) {
                write(VALUE);
            }
        }
        write(END);
        write(END);
    }

    private void writeWide(long high, long low) {
        writeUnsigned(high ^ Long.MIN_VALUE);
        writeUnsigned(low);
    }

    private void writeUnsigned(long word) {
        makeRoom(Long.BYTES);
        WORDS.set(data, used, word);
        used += Long.BYTES;
    }

    private void write(int value) {
        makeRoom(1);
        data[used++] = (byte) value;
    }

    private void makeRoom(int bytes) {
        if (data.length - used < bytes) {
            data = Arrays.copyOf(data, Math.multiplyExact(data.length, 2));
        }
    }
}
