package org.apache.nifi.processors.iceberg.sql.function.nested;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;
import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCollectionTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlRowTypeNameSpec;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.text.ValueText;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.expression.TextCasts;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Values to JSON text, and back. */
public final class JsonConversions {
    private static final ObjectReader JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build()
            .reader();

    private JsonConversions() {}

    public static List<NamedFunction> all() {
        return List.of(
                function("TO_JSON", "TO_JSONB", "ROW_TO_JSON", "ARRAY_TO_JSON")
                        .takes(OperandKind.ANY)
                        .returns(SqlTypeName.VARCHAR)
                        .as(JsonConversions::print)
                        .described(
                                "x",
                                "The value as [JSON Lines](types.md) writes it. A field that is NULL is kept, which Spark does not do."),
                function("$CAST_TO_JSON")
                        .takes(OperandKind.ANY)
                        .returns(JsonConversions::castType)
                        .as(JsonConversions::print),
                macro(
                        "JSON_BUILD_OBJECT JSONB_BUILD_OBJECT('name', value, ...)",
                        call -> call.sql(
                                "TO_JSON(?)", SqlNodes.function("NAMED_STRUCT", call.position(), call.operands())),
                        "An object."),
                macro(
                        "FROM_JSON(json, schema)",
                        call -> call.sql(
                                "$FROM_JSON(?, ?)",
                                call.operand(0),
                                SqlStdOperatorTable.CAST.createCall(
                                        call.position(),
                                        SqlLiteral.createNull(call.position()),
                                        schemaOf(call, SqlNodes.textOf(call.operand(1))))),
                        "A value of the schema, which is Spark's `'a INT, b ARRAY<STRING>'` or DuckDB's `'{\"a\": \"INT\"}'`. A part that does not fit is NULL."),
                function("$FROM_JSON")
                        .takes(OperandKind.TEXT, OperandKind.ANY)
                        .returns(operands -> SqlTypes.allNullable(operands.get(1)))
                        .as(call -> parse(call.with(List.of(call.operand(0))))),
                function("JSON_PARSE", "PARSE_JSON")
                        .takes(OperandKind.TEXT)
                        .byRow(row -> {
                            if (tree(row.text(0)).isMissingNode()) {
                                throw ValueErrors.notA(row.text(0), "JSON");
                            }
                            return row.text(0);
                        })
                        .described("text", "The text, which must be JSON, as `text::json`."),
                macro("TRY_PARSE_JSON(text)", "TRY(JSON_PARSE(:text))", "The same, or NULL."),
                macro("JSON_FORMAT(json)", "JSON_EXTRACT(:json, '$')", "The text without white space."),
                reading(
                                "JSON_VALID",
                                SqlTypes.FACTORY.createSqlType(SqlTypeName.BOOLEAN),
                                json -> !json.isMissingNode())
                        .described("text", "Whether it is JSON."),
                macro("JSON_ARRAY_LENGTH(json, path)", "JSON_ARRAY_LENGTH(JSON_EXTRACT(:json, :path))", null),
                macro("JSONB_ARRAY_LENGTH(json)", "JSON_ARRAY_LENGTH(:json)", "As `JSON_ARRAY_LENGTH`."),
                reading(
                                "JSON_ARRAY_LENGTH",
                                SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT),
                                json -> json.isArray() ? json.size() : null)
                        .described("json [, path]", "The number of an array's elements."),
                reading(
                                "JSON_KEYS",
                                SqlTypes.listOf(SqlTypes.FACTORY.createSqlType(SqlTypeName.VARCHAR)),
                                json -> json.isObject()
                                        ? json.properties().stream()
                                                .map(Map.Entry::getKey)
                                                .toList()
                                        : null)
                        .described("json", "A list of an object's names."));
    }

    private static RelDataType castType(Signature operands) {
        if (SqlTypeUtil.isCharacter(operands.get(0))) {
            throw operands.refusal(
                    "A cast to JSON quotes a string in Trino, and parses it elsewhere. Write TO_JSON(x) or JSON_PARSE(x)");
        }
        return SqlTypes.FACTORY.createSqlType(SqlTypeName.VARCHAR);
    }

    private static ScalarFunction reading(String name, RelDataType type, Function<JsonNode, @Nullable Object> result) {
        return function(name)
                .takes(OperandKind.TEXT)
                .returns(operands -> type)
                .byRow(row -> result.apply(tree(row.text(0))));
    }

    /** The missing node for text that is not JSON. */
    static JsonNode tree(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException malformed) {
            return MissingNode.getInstance();
        }
    }

    private static Expression print(Call call) {
        Type named = call.operand(0).type;
        return call.compute((operands, size) -> {
            IntFunction<String> json = ValueText.json(Batch.relabel(operands.getFirst(), named));
            return Kernel.ofRows(call.name(), call.type(), row -> json.apply(row.row()))
                    .apply(operands, size);
        });
    }

    private static SqlDataTypeSpec schemaOf(MacroCall call, String schema) {
        JsonNode structure = tree(schema);
        return structure.isMissingNode() ? call.type(schema) : typeOf(call, structure);
    }

    private static SqlDataTypeSpec typeOf(MacroCall call, JsonNode structure) {
        SqlParserPos position = call.position();
        if (structure.isArray()) {
            return new SqlDataTypeSpec(
                    new SqlCollectionTypeNameSpec(
                            typeOf(call, structure.path(0)).getTypeNameSpec(), SqlTypeName.ARRAY, position),
                    position);
        }
        if (structure.isEmpty()) {
            return call.type(structure.asText());
        }
        return new SqlDataTypeSpec(
                new SqlRowTypeNameSpec(
                        position,
                        structure.properties().stream()
                                .map(field -> new SqlIdentifier(field.getKey(), position))
                                .toList(),
                        structure.properties().stream()
                                .map(field -> typeOf(call, field.getValue()))
                                .toList()),
                position);
    }

    /** The only operand, which is text, as the call's type. */
    static Expression parse(Call call) {
        Function<JsonNode, @Nullable Object> reader = reader(call.sqlType(), call.environment());
        return call.rows(row -> reader.apply(tree(row.text(0))));
    }

    private static Function<JsonNode, @Nullable Object> reader(RelDataType type, Environment environment) {
        if (type.isStruct()) {
            List<Function<JsonNode, @Nullable Object>> fields = type.getFieldList().stream()
                    .<Function<JsonNode, @Nullable Object>>map(field -> {
                        Function<JsonNode, @Nullable Object> value = reader(field.getType(), environment);
                        return json -> value.apply(json.path(field.getName()));
                    })
                    .toList();
            return json -> json.isObject()
                    ? fields.stream().map(field -> field.apply(json)).toList()
                    : null;
        }
        if (type.getComponentType() != null) {
            Function<JsonNode, @Nullable Object> element = reader(type.getComponentType(), environment);
            return json -> json.isArray()
                    ? IntStream.range(0, json.size())
                            .mapToObj(json::get)
                            .map(element)
                            .toList()
                    : null;
        }
        return type.getKeyType() == null ? scalarReader(type, environment) : mapReader(type, environment);
    }

    private static Function<JsonNode, @Nullable Object> mapReader(RelDataType type, Environment environment) {
        Function<JsonNode, @Nullable Object> keys =
                scalarReader(Objects.requireNonNull(type.getKeyType()), environment);
        Function<JsonNode, @Nullable Object> values = reader(Objects.requireNonNull(type.getValueType()), environment);
        return json -> {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            json.properties()
                    .forEach(entry -> map.put(
                            keys.apply(JsonNodeFactory.instance.textNode(entry.getKey())),
                            values.apply(entry.getValue())));
            return json.isObject() && !map.containsKey(null) ? map : null;
        };
    }

    private static Function<JsonNode, @Nullable Object> scalarReader(RelDataType type, Environment environment) {
        Function<String, Object> parser = TextCasts.parser(type, environment);
        if (parser == null) {
            throw IcebergReadException.unsupported("FROM_JSON cannot give a value of the type " + type);
        }
        return json -> {
            try {
                return json.isNull() || json.isMissingNode()
                        ? null
                        : parser.apply(json.isContainerNode() ? json.toString() : json.asText());
            } catch (IcebergReadException doesNotFit) {
                ValueErrors.rethrowOthers(doesNotFit);
                return null;
            }
        };
    }
}
