package org.apache.nifi.processors.iceberg.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Decodes the processors' JSON Lines, with none of their code, into the form that {@code Vector#get} gives. */
public final class JsonLines {
    private JsonLines() {}

    /** Requires the type's columns in its order, and ignores any that follow them. A variant stays its JSON. */
    public static List<Object> row(Types.StructType type, String line) {
        try (JsonParser parser = Flow.JSON.createParser(line)) {
            parser.nextToken();
            return struct(type, parser);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static List<Object> struct(Types.StructType type, JsonParser parser) throws IOException {
        List<Object> values = new ArrayList<>();
        for (Types.NestedField field : type.fields()) {
            assertThat(parser.nextFieldName()).isEqualTo(field.name());
            parser.nextToken();
            values.add(value(field.type(), parser));
        }
        parser.nextToken();
        return values;
    }

    private static Object value(Type type, JsonParser parser) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            return null;
        }
        String text = parser.getText();
        return switch (type.typeId()) {
            case BOOLEAN -> parser.getBooleanValue();
            case FLOAT -> Float.valueOf(text);
            case BINARY, FIXED -> ByteBuffer.wrap(Base64.getDecoder().decode(text));
            case VARIANT -> Flow.JSON.readTree(parser);
            case STRUCT -> struct(type.asStructType(), parser);
            case LIST -> list(type.asListType(), parser);
            case MAP -> map(type.asMapType(), parser);
            default -> CorpusValues.value(type, TextNode.valueOf(text));
        };
    }

    private static List<Object> list(Types.ListType type, JsonParser parser) throws IOException {
        List<Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements.add(value(type.elementType(), parser));
        }
        return elements;
    }

    private static Map<Object, Object> map(Types.MapType type, JsonParser parser) throws IOException {
        Map<Object, Object> entries = new HashMap<>();
        while (!parser.nextToken().isStructEnd()) {
            if (type.keyType().typeId() == Type.TypeID.STRING) {
                String key = parser.currentName();
                parser.nextToken();
                entries.put(key, value(type.valueType(), parser));
            } else {
                List<Object> entry = struct(Types.StructType.of(type.fields()), parser);
                entries.put(entry.get(0), entry.get(1));
            }
        }
        return entries;
    }
}
