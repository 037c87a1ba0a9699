package org.apache.nifi.processors.iceberg.format.text;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.ListVector;
import org.apache.nifi.processors.iceberg.batch.MapVector;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.encode.BytesEncoder;
import org.apache.nifi.processors.iceberg.format.encode.FieldNames;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.format.encode.ValueEncoder;

/** Encodes vectors as JSON. */
final class JsonValues {
    static final BytesEncoder STRING = QuotedText::json;

    private static final byte[] NULL = "null".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] KEY = "{\"key\":".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] VALUE = ",\"value\":".getBytes(StandardCharsets.US_ASCII);

    private JsonValues() {}

    static ValueEncoder encoder(Vector vector) {
        ValueEncoder present =
                switch (vector.type().typeId()) {
                    case BOOLEAN, UNKNOWN, INTEGER, LONG, DECIMAL, VARIANT -> ValueText.encoder(vector);
                    case FLOAT, DOUBLE -> floatingPoint((DoubleVector) vector);
                    case STRING -> STRING.over((BytesVector) vector);
                    case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO, UUID, FIXED, BINARY, GEOMETRY, GEOGRAPHY ->
                        quoted(ValueText.encoder(vector));
                    case STRUCT -> object(keys(vector.type().asStructType()), ((StructVector) vector).fields());
                    case LIST ->
                        sequence('[', ((ListVector) vector).offsets(), encoder(((ListVector) vector).elements()), ']');
                    case MAP -> map((MapVector) vector);
                };
        return present.orIfNull(vector, NULL);
    }

    /** What stands before each field's value: the opening brace or a comma, the name and a colon. */
    static byte[][] keys(Types.StructType type) {
        List<String> names = FieldNames.unique(type);
        byte[][] keys = new byte[names.size()][];
        for (int field = 0; field < keys.length; field++) {
            OutputBuffer key = new OutputBuffer(32);
            key.put(field == 0 ? '{' : ',');
            STRING.write(names.get(field), key);
            key.put(':');
            keys[field] = key.toArray();
        }
        return keys;
    }

    private static ValueEncoder object(byte[][] keys, List<Vector> fields) {
        ValueEncoder[] values = fields.stream().map(JsonValues::encoder).toArray(ValueEncoder[]::new);
        return (row, out) -> {
            if (values.length == 0) {
                out.put('{');
            }
            for (int field = 0; field < values.length; field++) {
                out.put(keys[field]);
                values[field].write(row, out);
            }
            out.put('}');
        };
    }

    private static ValueEncoder floatingPoint(DoubleVector vector) {
        double[] values = vector.values();
        ValueEncoder number = ValueText.encoder(vector);
        ValueEncoder name = quoted(number);
        return (row, out) -> (Double.isFinite(values[row]) ? number : name).write(row, out);
    }

    private static ValueEncoder quoted(ValueEncoder text) {
        return (row, out) -> {
            out.put('"');
            text.write(row, out);
            out.put('"');
        };
    }

    private static ValueEncoder map(MapVector map) {
        ValueEncoder keys = encoder(map.keys());
        ValueEncoder values = encoder(map.values());
        if (map.keys().type().typeId() == Type.TypeID.STRING) {
            ValueEncoder member = (entry, out) -> {
                if (map.keys().isNull(entry)) {
                    throw IcebergReadException.data("A map has a NULL key, which Iceberg does not allow");
                }
                keys.write(entry, out);
                out.put(':');
                values.write(entry, out);
            };
            return sequence('{', map.offsets(), member, '}');
        }
        ValueEncoder pair = (entry, out) -> {
            out.put(KEY);
            keys.write(entry, out);
            out.put(VALUE);
            values.write(entry, out);
            out.put('}');
        };
        return sequence('[', map.offsets(), pair, ']');
    }

    private static ValueEncoder sequence(char open, int[] offsets, ValueEncoder items, char close) {
        return (row, out) -> {
            out.put(open);
            for (int item = offsets[row]; item < offsets[row + 1]; item++) {
                if (item > offsets[row]) {
                    out.put(',');
                }
                items.write(item, out);
            }
            out.put(close);
        };
    }
}
