package org.apache.nifi.processors.iceberg.split;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** One object of a stored split. Each getter refuses a missing or mistyped field by its path. */
record JsonFields(JsonNode object, String path) {

    private IcebergReadException invalid(String name, String expected) {
        return IcebergReadException.data("The split is damaged: " + path + name + " must be " + expected);
    }

    boolean has(String name) {
        return object.hasNonNull(name);
    }

    JsonFields object(String name) {
        if (!object.path(name).isObject()) {
            throw invalid(name, "an object");
        }
        return new JsonFields(object.get(name), path + name + ".");
    }

    List<JsonFields> objects(String name) {
        return elements(name, JsonNode::isObject, "a list of objects")
                .map(element -> new JsonFields(element, path + name + "[]."))
                .toList();
    }

    List<String> texts(String name) {
        return elements(name, JsonNode::isTextual, "a list of strings")
                .map(JsonNode::textValue)
                .toList();
    }

    private Stream<JsonNode> elements(String name, Predicate<JsonNode> valid, String expected) {
        JsonNode list = object.path(name);
        if (!list.isArray() || !StreamSupport.stream(list.spliterator(), false).allMatch(valid)) {
            throw invalid(name, expected);
        }
        return StreamSupport.stream(list.spliterator(), false);
    }

    String text(String name) {
        if (!object.path(name).isTextual()) {
            throw invalid(name, "a string");
        }
        return object.get(name).textValue();
    }

    <T> T parsed(String name, String expected, Function<String, T> parser) {
        String text = text(name);
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | DateTimeException malformed) {
            throw invalid(name, expected);
        }
    }

    <E extends Enum<E>> E choice(String name, Class<E> type) {
        String text = text(name);
        List<E> choices = List.of(type.getEnumConstants());
        return choices.stream()
                .filter(choice -> spelling(choice).equals(text))
                .findFirst()
                .orElseThrow(() -> invalid(
                        name,
                        "one of " + choices.stream().map(JsonFields::spelling).toList()));
    }

    static String spelling(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    long number(String name, long least, long most) {
        JsonNode value = object.path(name);
        if (!value.isIntegralNumber()
                || !value.canConvertToLong()
                || value.longValue() < least
                || value.longValue() > most) {
            throw invalid(name, "a whole number from " + least + " to " + most);
        }
        return value.longValue();
    }
}
