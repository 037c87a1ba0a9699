package org.apache.nifi.processors.iceberg.format.text;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.UUID;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;

/** Writes a variant as JSON. Each of its primitives has the text that a column of that type has. */
public final class VariantJson {
    private VariantJson() {}

    /** The JSON of an object or an array, and the text of any other value without quotes. */
    public static String text(VariantValue value) {
        if (value.type() == PhysicalType.STRING) {
            return value.asPrimitive().get().toString();
        }
        OutputBuffer out = new OutputBuffer(64);
        write(value, out);
        // No other text has a character that JSON escapes.
        int quote = out.array()[0] == '"' ? 1 : 0;
        return new String(out.array(), quote, out.size() - 2 * quote, StandardCharsets.UTF_8);
    }

    static void write(VariantValue value, OutputBuffer out) {
        switch (value.type()) {
            case NULL -> out.putAscii("null");
            case OBJECT -> object(value.asObject(), out);
            case ARRAY -> array(value.asArray(), out);
            default -> primitive(value.type(), value.asPrimitive().get(), out);
        }
    }

    private static void object(VariantObject object, OutputBuffer out) {
        out.put('{');
        int first = out.size();
        for (String name : object.fieldNames()) {
            if (out.size() > first) {
                out.put(',');
            }
            JsonValues.STRING.write(name, out);
            out.put(':');
            write(object.get(name), out);
        }
        out.put('}');
    }

    private static void array(VariantArray array, OutputBuffer out) {
        out.put('[');
        for (int index = 0; index < array.numElements(); index++) {
            if (index > 0) {
                out.put(',');
            }
            write(array.get(index), out);
        }
        out.put(']');
    }

    private static void primitive(PhysicalType type, Object value, OutputBuffer out) {
        switch (type) {
            case BOOLEAN_TRUE, BOOLEAN_FALSE -> out.putAscii(value.toString());
            case INT8, INT16, INT32, INT64 -> NumberText.integer(((Number) value).longValue(), out);
            case DECIMAL4, DECIMAL8, DECIMAL16 -> out.putAscii(((BigDecimal) value).toPlainString());
            case FLOAT, DOUBLE -> {
                boolean finite = Double.isFinite(((Number) value).doubleValue());
                out.putAscii(finite ? value.toString() : "\"" + value + "\"");
            }
            case STRING, UUID -> JsonValues.STRING.write(value.toString(), out);
            default -> {
                out.put('"');
                unquoted(type, value, out);
                out.put('"');
            }
        }
    }

    private static void unquoted(PhysicalType type, Object value, OutputBuffer out) {
        switch (type) {
            case DATE -> IsoText.date((Integer) value, out);
            case TIME -> IsoText.time((Long) value, out);
            case TIMESTAMPTZ, TIMESTAMPNTZ -> IsoText.timestamp((Long) value, type == PhysicalType.TIMESTAMPTZ, out);
            case TIMESTAMPTZ_NANOS, TIMESTAMPNTZ_NANOS ->
                IsoText.timestampNanos((Long) value, type == PhysicalType.TIMESTAMPTZ_NANOS, out);
            case BINARY -> out.put(Base64.getEncoder().encode(ByteBuffers.toByteArray((ByteBuffer) value)));
            default -> throw IcebergReadException.unsupported("A variant holds a " + type + ", which has no JSON form");
        }
    }
}
