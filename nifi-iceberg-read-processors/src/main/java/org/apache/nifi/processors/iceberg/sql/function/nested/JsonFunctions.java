package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Reads from JSON text along a path of names and positions. Numbers keep their digits, and bad JSON gives NULL. */
public final class JsonFunctions {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern ROOT = Pattern.compile("\\s*(?:lax\\s+)?\\$");
    private static final Pattern STEP =
            Pattern.compile("\\.\"([^\"]*)\"|\\.([^.\\[\\]*\"\\s?()]+)|\\[\"([^\"]*)\"]|\\['([^']*)']|\\[(\\d{1,9})]");
    private static final int POSITION_GROUP = 5;

    private JsonFunctions() {}

    /** What a path leads to. A null is not found. */
    private record Found(String text, boolean isScalar, boolean isString) {}

    public static List<NamedFunction> all() {
        return List.of(
                reading(
                                SqlTypeName.VARCHAR,
                                found -> found.filter(Found::isScalar).map(Found::text),
                                "JSON_VALUE",
                                "JSON_EXTRACT_SCALAR")
                        .described("json, path [RETURNING type]", "A scalar, as a string by default."),
                reading(
                                SqlTypeName.VARCHAR,
                                found ->
                                        found.filter(value -> !value.isScalar()).map(Found::text),
                                "JSON_QUERY")
                        .described("json, path", "An object or array, as JSON."),
                reading(SqlTypeName.VARCHAR, found -> found.map(Found::text), "GET_JSON_OBJECT", "JSON_EXTRACT_STRING")
                        .described("json, path", "Either."),
                reading(SqlTypeName.BOOLEAN, found -> Optional.of(found.isPresent()), "JSON_EXISTS")
                        .described("json, path", "Whether the path leads anywhere."),
                function("JSON_EXTRACT")
                        .takes(OperandKind.TEXT, OperandKind.TEXT)
                        .as(JsonFunctions::extract)
                        .described("json, path", "Whatever is there, as JSON without white space."),
                macro(
                        "JSON_EXTRACT_PATH_TEXT JSONB_EXTRACT_PATH_TEXT(json, name, ...)",
                        JsonFunctions::byNames,
                        "As `GET_JSON_OBJECT`, along the names."));
    }

    private static ScalarFunction reading(
            SqlTypeName type, Function<Optional<Found>, Optional<?>> result, String... names) {
        return function(names)
                .takes(OperandKind.TEXT, OperandKind.TEXT)
                .returns(type)
                .as(call -> {
                    Function<Arguments, List<Object>> path = call.parsed(1, JsonFunctions::parsePath);
                    boolean nullCounts = type == SqlTypeName.BOOLEAN;
                    return call.rows(row -> result.apply(find(row.text(0), path.apply(row), nullCounts))
                            .orElse(null));
                });
    }

    private static Expression extract(Call call) {
        Function<Arguments, List<Object>> path = call.parsed(1, JsonFunctions::parsePath);
        return call.rows(row -> find(row.text(0), path.apply(row), true)
                .map(found -> found.isString()
                        ? JsonNodeFactory.instance.textNode(found.text()).toString()
                        : found.isScalar()
                                ? found.text()
                                : JsonConversions.tree(found.text()).toString())
                .orElse(null));
    }

    /** Snowflake has a whole path where PostgreSQL has the first name. */
    private static @Nullable SqlNode byNames(MacroCall call) {
        List<String> names =
                call.operands().stream().skip(1).map(SqlNodes::textOf).toList();
        if (names.isEmpty() || !names.stream().allMatch(name -> name.matches("[^.\\[\"]+"))) {
            throw call.refusal("Write each name as a string of its own, or use GET_JSON_OBJECT with a path");
        }
        String path = names.stream()
                .map(name -> name.matches("\\d+") ? "[" + name + "]" : ".\"" + name + "\"")
                .collect(Collectors.joining("", "$", ""));
        return call.sql("GET_JSON_OBJECT(?, ?)", call.operand(0), SqlNodes.text(path, call.position()));
    }

    /** A string for each name, and an integer for each position. */
    private static List<Object> parsePath(String path) {
        Matcher matcher = ROOT.matcher(path);
        List<Object> steps = new ArrayList<>();
        int end = matcher.lookingAt() ? matcher.end() : -1;
        while (end >= 0
                && end < path.length()
                && matcher.usePattern(STEP).region(end, path.length()).lookingAt()) {
            int group = IntStream.rangeClosed(1, POSITION_GROUP)
                    .filter(i -> matcher.group(i) != null)
                    .findFirst()
                    .orElseThrow();
            steps.add(group == POSITION_GROUP ? Integer.valueOf(matcher.group(group)) : matcher.group(group));
            end = matcher.end();
        }
        if (end != path.length()) {
            throw IcebergReadException.configuration("The JSON path " + ValueErrors.quote(path)
                    + " is not supported. A path is $ and then names and positions, as in $.items[0].\"unit price\"");
        }
        return steps;
    }

    private static Optional<Found> find(String json, List<Object> path, boolean nullCounts) {
        try (JsonParser parser = JSON.createParser(json)) {
            boolean present = parser.nextToken() != null;
            for (int step = 0; present && step < path.size(); step++) {
                present = enter(parser, path.get(step));
            }
            if (!present || (parser.hasToken(JsonToken.VALUE_NULL) && !nullCounts)) {
                return Optional.empty();
            }
            Found found = read(parser, json);
            while (parser.nextToken() != null) {
                parser.skipChildren();
            }
            return Optional.of(found);
        } catch (IOException malformed) {
            return Optional.empty();
        }
    }

    private static Found read(JsonParser parser, String json) throws IOException {
        if (parser.currentToken().isScalarValue()) {
            return new Found(parser.getText(), true, parser.hasToken(JsonToken.VALUE_STRING));
        }
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren();
        return new Found(
                json.substring(start, (int) parser.currentTokenLocation().getCharOffset() + 1), false, false);
    }

    /** Moves from the start of a value to the start of its member, if it has that. */
    private static boolean enter(JsonParser parser, Object step) throws IOException {
        if (step instanceof Integer position) {
            boolean list = parser.hasToken(JsonToken.START_ARRAY);
            for (int i = 0; list && parser.nextToken() != JsonToken.END_ARRAY; i++) {
                if (i == position) {
                    return true;
                }
                parser.skipChildren();
            }
            return false;
        }
        boolean object = parser.hasToken(JsonToken.START_OBJECT);
        while (object && parser.nextToken() == JsonToken.FIELD_NAME) {
            boolean wanted = step.equals(parser.currentName());
            parser.nextToken();
            if (wanted) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }
}
