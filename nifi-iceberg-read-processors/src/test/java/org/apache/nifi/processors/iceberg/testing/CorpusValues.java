package org.apache.nifi.processors.iceberg.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Decodes the corpus's JSON into the form that {@code Vector#get} gives. A variant stays its JSON text. */
public final class CorpusValues {
    private CorpusValues() {}

    public static List<Object> row(Types.StructType type, JsonNode object) {
        if (object.size() != type.fields().size()) {
            throw new AssertionError("Expected the columns of " + object + " but got " + type);
        }
        return Batches.row(type.fields().stream()
                .map(field -> value(field.type(), object.required(field.name())))
                .toArray());
    }

    public static Object value(Type type, JsonNode json) {
        if (json.isNull()) {
            return null;
        }
        String text = json.asText();
        return switch (type.typeId()) {
            case BOOLEAN -> json.booleanValue();
            case INTEGER -> Integer.valueOf(text);
            case LONG -> Long.valueOf(text);
            case FLOAT -> (float) Double.parseDouble(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case DATE -> (int) LocalDate.parse(text).toEpochDay();
            case TIME -> LocalTime.parse(text).toNanoOfDay() / 1000;
            case TIMESTAMP -> micros(text);
            case STRING, VARIANT -> text;
            case UUID -> UUID.fromString(text);
            case BINARY, FIXED -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
            case STRUCT -> row(type.asStructType(), json);
            case LIST ->
                Batches.row(json.valueStream()
                        .map(element -> value(type.asListType().elementType(), element))
                        .toArray());
            case MAP -> map(type.asMapType(), json);
            default -> throw new AssertionError("The corpus has no encoding for " + type);
        };
    }

    private static long micros(String text) {
        LocalDateTime utc = LocalDateTime.parse(text.replace("+00:00", ""));
        return ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), utc);
    }

    private static Map<Object, Object> map(Types.MapType type, JsonNode pairs) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        pairs.forEach(pair -> entries.put(value(type.keyType(), pair.get(0)), value(type.valueType(), pair.get(1))));
        return entries;
    }
}
