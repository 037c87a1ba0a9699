package org.apache.nifi.processors.iceberg.sql.type;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Makes only types that Iceberg has: CHAR is VARCHAR, FLOAT is REAL, and a timestamp with a zone is an instant. */
final class ExactTypeFactory extends SqlTypeFactoryImpl {
    ExactTypeFactory() {
        super(new ExactTypeSystem());
    }

    @Override
    public Charset getDefaultCharset() {
        return StandardCharsets.UTF_8;
    }

    @Override
    public RelDataType createSqlType(SqlTypeName name) {
        return super.createSqlType(held(name));
    }

    @Override
    public RelDataType createSqlType(SqlTypeName name, int precision) {
        boolean unbounded = name == SqlTypeName.BINARY && precision == RelDataType.PRECISION_NOT_SPECIFIED;
        return super.createSqlType(unbounded ? SqlTypeName.VARBINARY : held(name), precision);
    }

    private static SqlTypeName held(SqlTypeName name) {
        return switch (name) {
            case CHAR -> SqlTypeName.VARCHAR;
            case FLOAT -> SqlTypeName.REAL;
            case TIMESTAMP_TZ -> SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
            default -> name;
        };
    }

    @Override
    public RelDataType createTypeWithNullability(RelDataType type, boolean nullable) {
        return type instanceof SpatialType spatial
                ? canonize(new SpatialType(spatial.icebergType(), nullable))
                : super.createTypeWithNullability(type, nullable);
    }

    @Override
    public RelDataType enforceTypeWithNullability(RelDataType type, boolean nullable) {
        return type instanceof SpatialType
                ? createTypeWithNullability(type, nullable)
                : super.enforceTypeWithNullability(type, nullable);
    }

    @Override
    public @Nullable RelDataType leastRestrictive(List<RelDataType> types, SqlTypeMappingRule rule) {
        if (types.stream().anyMatch(type -> type.getSqlTypeName() == SqlTypeName.ANY)) {
            return super.leastRestrictive(types, rule);
        }
        List<RelDataType> known =
                types.stream().filter(type -> !CommonTypes.isNull(type)).toList();
        RelDataType common = known.isEmpty() ? types.getFirst() : commonType(known, rule);
        boolean nullable = known.size() < types.size() || types.stream().anyMatch(RelDataType::isNullable);
        return common == null ? null : createTypeWithNullability(common, nullable);
    }

    private @Nullable RelDataType commonType(List<RelDataType> types, SqlTypeMappingRule rule) {
        RelDataType common = types.getFirst();
        if (common.isStruct()
                || SqlTypeUtil.isCollection(common)
                || SqlTypeUtil.isMap(common)
                || types.stream().allMatch(SqlTypeUtil::isInterval)) {
            return super.leastRestrictive(types, rule);
        }
        for (RelDataType type : types) {
            common = CommonTypes.of(common, type);
            if (common == null) {
                return null;
            }
        }
        return common;
    }
}
