package org.apache.nifi.processors.iceberg.format.avro;

import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BooleanVector;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.format.encode.BytesEncoder;
import org.apache.nifi.processors.iceberg.format.encode.InvalidValues;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.format.encode.ValueEncoder;
import org.apache.nifi.processors.iceberg.format.text.ValueText;

/** Encodes vectors in Avro's binary form, for the schema of {@link AvroOutputSchema#exact}. */
final class AvroValueEncoders {
    static final BytesEncoder WITH_LENGTH = (data, start, end, out) -> {
        zigzag(end - start, out);
        out.put(data, start, end - start);
    };

    private AvroValueEncoders() {}

    static void zigzag(long value, OutputBuffer out) {
        out.putVarint(value << 1 ^ value >> 63);
    }

    private static ValueEncoder record(List<Types.NestedField> fields, List<Vector> vectors) {
        ValueEncoder[] values = new ValueEncoder[fields.size()];
        Arrays.setAll(values, position -> field(fields.get(position), vectors.get(position)));
        return (row, out) -> {
            for (ValueEncoder value : values) {
                value.write(row, out);
            }
        };
    }

    static ValueEncoder field(Types.NestedField field, Vector vector) {
        ValueEncoder present = present(field, vector);
        if (field.isOptional()) {
            return (row, out) -> {
                if (vector.isNull(row)) {
                    zigzag(0, out);
                } else {
                    zigzag(1, out);
                    present.write(row, out);
                }
            };
        }
        if (vector.nulls() == null) {
            return present;
        }
        return (row, out) -> {
            if (vector.isNull(row)) {
                throw InvalidValues.nullInRequired(field.name());
            }
            present.write(row, out);
        };
    }

    private static ValueEncoder present(Types.NestedField field, Vector vector) {
        Type type = field.type();
        return switch (vector) {
            case BooleanVector booleans -> (row, out) -> out.put(booleans.values()[row] ? 1 : 0);
            case LongVector longs ->
                type.typeId() == Type.TypeID.DECIMAL
                        ? (row, out) -> unscaled(longs.values()[row], out)
                        : (row, out) -> zigzag(longs.values()[row], out);
            case DoubleVector doubles ->
                type.typeId() == Type.TypeID.FLOAT
                        ? (row, out) -> out.putWord(Float.floatToRawIntBits((float) doubles.values()[row]), Float.BYTES)
                        : (row, out) -> out.putWord(Double.doubleToRawLongBits(doubles.values()[row]), Double.BYTES);
            case WideDecimalVector wide ->
                (row, out) -> {
                    byte[] bytes = wide.values()[row].toByteArray();
                    WITH_LENGTH.write(bytes, 0, bytes.length, out);
                };
            case BytesVector bytes ->
                switch (type.typeId()) {
                    case UUID, VARIANT -> ValueText.through(WITH_LENGTH, bytes);
                    case FIXED -> fixed(field.name(), ((Types.FixedType) type).length(), bytes);
                    default -> WITH_LENGTH.over(bytes);
                };
            case StructVector struct -> record(type.asStructType().fields(), struct.fields());
            case ListVector list ->
                items(list.offsets(), field(type.asListType().fields().getFirst(), list.elements()));
            // A map and an array of pairs have the same bytes.
            case MapVector map ->
                items(map.offsets(), record(type.asMapType().fields(), List.of(map.keys(), map.values())));
        };
    }

    private static ValueEncoder fixed(String name, int length, BytesVector vector) {
        return (row, out) -> {
            if (vector.length(row) != length) {
                throw InvalidValues.wrongLength(name, vector.length(row), length);
            }
            out.put(vector.data(), vector.start(row), length);
        };
    }

    /** The fewest bytes of two's complement, the highest first. */
    private static void unscaled(long value, OutputBuffer out) {
        int length = (Long.SIZE - Long.numberOfLeadingZeros(value ^ value >> 63)) / 8 + 1;
        zigzag(length, out);
        out.putWord(Long.reverseBytes(value << (Long.SIZE - length * 8)), length);
    }

    private static ValueEncoder items(int[] offsets, ValueEncoder items) {
        return (row, out) -> {
            if (offsets[row + 1] > offsets[row]) {
                zigzag(offsets[row + 1] - offsets[row], out);
                for (int item = offsets[row]; item < offsets[row + 1]; item++) {
                    items.write(item, out);
                }
            }
            zigzag(0, out);
        };
    }
}
