package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCollectionTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlMapTypeNameSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlRowTypeNameSpec;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.sql.SqlUserDefinedTypeNameSpec;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.syntax.IntervalText;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Other engines' names of types, at any depth, and the casts to types that have no values of their own here. */
final class TypeSyntax {
    private static final Map<String, Type> ALIASES = Stream.of(
                    Map.entry("STRING TEXT JSON JSONB", Types.StringType.get()),
                    Map.entry("LONG INT8", Types.LongType.get()),
                    Map.entry("INT2 INT4 SHORT", Types.IntegerType.get()),
                    Map.entry("FLOAT4", Types.FloatType.get()),
                    Map.entry("FLOAT8", Types.DoubleType.get()),
                    Map.entry("BOOL", Types.BooleanType.get()),
                    Map.entry("BYTEA BLOB", Types.BinaryType.get()),
                    Map.entry("TIMESTAMPTZ TIMESTAMP_LTZ TIMESTAMP_TZ", Types.TimestampType.withZone()),
                    Map.entry("TIMESTAMP_NTZ DATETIME", Types.TimestampType.withoutZone()),
                    Map.entry("TIMESTAMP_NS", Types.TimestampNanoType.withoutZone()),
                    Map.entry("TIMESTAMPTZ_NS", Types.TimestampNanoType.withZone()))
            .flatMap(names -> Stream.of(names.getKey().split(" ")).map(name -> Map.entry(name, names.getValue())))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private TypeSyntax() {}

    static SqlDataTypeSpec resolve(SqlDataTypeSpec type) {
        Ambiguities.check(type.getTypeNameSpec());
        SqlParserPos position = type.getParserPosition();
        Type aliased = ALIASES.get(ownName(type));
        SqlTypeNameSpec resolved =
                switch (type.getTypeNameSpec()) {
                    case SqlCollectionTypeNameSpec list ->
                        new SqlCollectionTypeNameSpec(
                                resolve(new SqlDataTypeSpec(list.getElementTypeName(), position))
                                        .getTypeNameSpec(),
                                SqlTypeName.ARRAY,
                                position);
                    case SqlRowTypeNameSpec row ->
                        new SqlRowTypeNameSpec(
                                position,
                                row.getFieldNames(),
                                row.getFieldTypes().stream()
                                        .map(field -> resolve(field).withNullable(true))
                                        .toList());
                    case SqlMapTypeNameSpec map ->
                        new SqlMapTypeNameSpec(
                                resolve(map.getKeyType()),
                                resolve(map.getValType()).withNullable(true),
                                position);
                    case SqlTypeNameSpec other ->
                        aliased == null
                                ? other
                                : specOf(SqlTypes.toSql(aliased, false)).getTypeNameSpec();
                };
        return new SqlDataTypeSpec(resolved, position);
    }

    /** Empty for a type that Calcite's grammar knows. */
    private static String ownName(SqlDataTypeSpec type) {
        return type.getTypeNameSpec() instanceof SqlUserDefinedTypeNameSpec
                ? String.join(".", type.getTypeName().names).toUpperCase(Locale.ROOT)
                : "";
    }

    static SqlDataTypeSpec specOf(RelDataType type) {
        SqlTypeName name = type.getSqlTypeName();
        return new SqlDataTypeSpec(
                new SqlBasicTypeNameSpec(
                        name,
                        name.allowsPrec() ? type.getPrecision() : RelDataType.PRECISION_NOT_SPECIFIED,
                        name.allowsScale() ? type.getScale() : RelDataType.SCALE_NOT_SPECIFIED,
                        SqlParserPos.ZERO),
                SqlParserPos.ZERO);
    }

    /** Null unless it is a cast to JSON or to an interval without a unit. */
    static @Nullable SqlNode expandCast(SqlCall call) {
        if (!call.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST)) || !(call.operand(1) instanceof SqlDataTypeSpec type)) {
            return null;
        }
        SqlNode value = call.operand(0);
        SqlParserPos position = call.getParserPosition();
        return switch (ownName(type)) {
            case "JSON", "JSONB" ->
                call.getOperator().equals(SqlLibraryOperators.INFIX_CAST)
                        ? SqlNodes.function("JSON_PARSE", position, value)
                        : SqlNodes.function("$CAST_TO_JSON", position, value);
            case "INTERVAL" ->
                value instanceof SqlCall joined && joined.getOperator().isName("||", false)
                        ? Macros.sql(
                                call,
                                "? * ?",
                                joined.operand(0),
                                IntervalText.parse("1" + SqlNodes.textOf(joined.operand(1)), false, position))
                        : IntervalText.parse(SqlNodes.textOf(value), false, position);
            default -> null;
        };
    }
}
