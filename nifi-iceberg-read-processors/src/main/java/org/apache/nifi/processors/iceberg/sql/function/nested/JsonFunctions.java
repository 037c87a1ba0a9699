package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Arguments;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;

/** Reads from JSON text along a path of names and positions. Numbers keep their digits, and bad JSON gives NULL. */
public final class JsonFunctions {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern ROOT = Pattern.compile("\\s*(?:lax\\s+)?\\$");
    private static final Pattern STEP =
            Pattern.compile("\\.\"([^\"]*)\"|\\.([^.\\[\\]*\"\\s?()]+)|\\[\"([^\"]*)\"]|\\['([^']*)']|\\[(\\d{1,9})]");
    private static final int POSITION_GROUP = 5;

    private JsonFunctions() {}

    /** What a path leads to. A null is not found. */
    private record Found(String text, boolean isScalar) {}

    public static List<ScalarFunction> all() {
        return List.of(
                reading(
                        SqlTypeName.VARCHAR,
                        found -> found.filter(Found::isScalar).map(Found::text),
                        "JSON_VALUE",
                        "JSON_EXTRACT_SCALAR"),
                reading(
                        SqlTypeName.VARCHAR,
                        found -> found.filter(value -> !value.isScalar()).map(Found::text),
                        "JSON_QUERY"),
                reading(SqlTypeName.VARCHAR, found -> found.map(Found::text), "GET_JSON_OBJECT", "JSON_EXTRACT_STRING"),
                reading(SqlTypeName.BOOLEAN, found -> Optional.of(found.isPresent()), "JSON_EXISTS"));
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
            return new Found(parser.getText(), true);
        }
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren();
        return new Found(
                json.substring(start, (int) parser.currentTokenLocation().getCharOffset() + 1), false);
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
