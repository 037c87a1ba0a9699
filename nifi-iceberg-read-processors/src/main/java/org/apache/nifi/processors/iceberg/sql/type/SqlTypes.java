package org.apache.nifi.processors.iceberg.sql.type;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/**
 * SQL's types and Iceberg's, each in terms of the other. An interval is held as a {@code long}: months, or microseconds.
 */
public final class SqlTypes {
    public static final int DECIMAL_DIGITS = 38;
    public static final int MICROSECOND_DIGITS = 6;
    public static final int NANOSECOND_DIGITS = 9;

    /** Safe for several threads. */
    public static final RelDataTypeFactory FACTORY = new ExactTypeFactory();

    /** The only builder to plan with: Calcite's own rounds the literals that it casts. */
    public static final RexBuilder REX_BUILDER = new ExactRexBuilder(FACTORY);

    private SqlTypes() {}

    /** The row type of a table with these columns. */
    public static RelDataType rowType(Types.StructType columns) {
        return FACTORY.createStructType(
                columns.fields().stream()
                        .map(field -> toSql(field.type(), field.isOptional()))
                        .toList(),
                columns.fields().stream().map(Types.NestedField::name).toList());
    }

    /** The fields of a nullable struct are all nullable, since they are NULL wherever it is. */
    public static RelDataType toSql(Type type, boolean nullable) {
        return FACTORY.createTypeWithNullability(toSql(type), nullable || type.typeId() == Type.TypeID.UNKNOWN);
    }

    private static RelDataType toSql(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN -> FACTORY.createSqlType(SqlTypeName.BOOLEAN);
            case INTEGER -> FACTORY.createSqlType(SqlTypeName.INTEGER);
            case LONG -> FACTORY.createSqlType(SqlTypeName.BIGINT);
            case FLOAT -> FACTORY.createSqlType(SqlTypeName.REAL);
            case DOUBLE -> FACTORY.createSqlType(SqlTypeName.DOUBLE);
            case DECIMAL -> decimal(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
            case DATE -> FACTORY.createSqlType(SqlTypeName.DATE);
            case TIME -> FACTORY.createSqlType(SqlTypeName.TIME);
            case TIMESTAMP -> timestamp(((Types.TimestampType) type).shouldAdjustToUTC(), MICROSECOND_DIGITS);
            case TIMESTAMP_NANO -> timestamp(((Types.TimestampNanoType) type).shouldAdjustToUTC(), NANOSECOND_DIGITS);
            case STRING -> FACTORY.createSqlType(SqlTypeName.VARCHAR);
            case UUID -> FACTORY.createSqlType(SqlTypeName.UUID);
            case FIXED -> FACTORY.createSqlType(SqlTypeName.BINARY, ((Types.FixedType) type).length());
            case BINARY -> FACTORY.createSqlType(SqlTypeName.VARBINARY);
            case VARIANT -> FACTORY.createSqlType(SqlTypeName.VARIANT);
            case UNKNOWN -> FACTORY.createSqlType(SqlTypeName.NULL);
            case GEOMETRY, GEOGRAPHY -> new SpatialType(type, false);
            case STRUCT -> rowType(type.asStructType());
            case LIST ->
                FACTORY.createArrayType(
                        toSql(type.asListType().elementType(), type.asListType().isElementOptional()), -1);
            case MAP ->
                FACTORY.createMapType(
                        toSql(type.asMapType().keyType(), false),
                        toSql(type.asMapType().valueType(), type.asMapType().isValueOptional()));
        };
    }

    /** A decimal type, with at most 38 digits. */
    public static RelDataType decimal(int precision, int scale) {
        return FACTORY.createSqlType(
                SqlTypeName.DECIMAL, Math.clamp(precision, 1, DECIMAL_DIGITS), Math.min(scale, DECIMAL_DIGITS));
    }

    /** Its elements may be NULL. */
    public static RelDataType listOf(RelDataType element) {
        return FACTORY.createArrayType(FACTORY.createTypeWithNullability(element, true), -1);
    }

    /** At every depth, but for the keys of maps. */
    public static RelDataType allNullable(RelDataType type) {
        RelDataType open = type;
        if (type.isStruct()) {
            open = FACTORY.createStructType(
                    type.getFieldList().stream()
                            .map(field -> allNullable(field.getType()))
                            .toList(),
                    type.getFieldNames());
        } else if (type.getComponentType() != null) {
            open = listOf(allNullable(type.getComponentType()));
        } else if (type.getKeyType() != null) {
            open = FACTORY.createMapType(type.getKeyType(), allNullable(Objects.requireNonNull(type.getValueType())));
        }
        return FACTORY.createTypeWithNullability(open, true);
    }

    public static RelDataType timestamp(boolean zoned, int digits) {
        return FACTORY.createSqlType(
                zoned ? SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE : SqlTypeName.TIMESTAMP, digits);
    }

    /** Whether values of the type are instants, as those of Iceberg's timestamptz are. */
    public static boolean isZoned(RelDataType type) {
        return type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
    }

    public static boolean isTimestamp(RelDataType type) {
        return type.getSqlTypeName() == SqlTypeName.TIMESTAMP || isZoned(type);
    }

    public static boolean hasDate(RelDataType type) {
        return SqlTypeUtil.isDate(type) || isTimestamp(type);
    }

    /** Equal types give equal types. Field ids count from 1, and are unique within the result. */
    public static Type toIceberg(RelDataType type) {
        return toIceberg(type, new AtomicInteger());
    }

    private static Type toIceberg(RelDataType type, AtomicInteger ids) {
        if (type instanceof SpatialType spatial) {
            return spatial.icebergType();
        }
        if (SqlTypeUtil.isInterval(type)) {
            return Types.LongType.get();
        }
        boolean nanos = type.getPrecision() > MICROSECOND_DIGITS;
        return switch (type.getSqlTypeName()) {
            case BOOLEAN -> Types.BooleanType.get();
            case TINYINT, SMALLINT, INTEGER -> Types.IntegerType.get();
            case BIGINT -> Types.LongType.get();
            case REAL -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DECIMAL -> toDecimal(type);
            case DATE -> Types.DateType.get();
            case TIME -> Types.TimeType.get();
            case TIMESTAMP -> nanos ? Types.TimestampNanoType.withoutZone() : Types.TimestampType.withoutZone();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                nanos ? Types.TimestampNanoType.withZone() : Types.TimestampType.withZone();
            case VARCHAR -> Types.StringType.get();
            case UUID -> Types.UUIDType.get();
            case BINARY ->
                type.getPrecision() > 0 ? Types.FixedType.ofLength(type.getPrecision()) : Types.BinaryType.get();
            case VARBINARY -> Types.BinaryType.get();
            case VARIANT -> Types.VariantType.get();
            case NULL, UNKNOWN -> Types.UnknownType.get();
            case ROW -> toStruct(type, ids);
            case ARRAY, MULTISET -> toList(Objects.requireNonNull(type.getComponentType()), ids);
            case MAP ->
                toMap(Objects.requireNonNull(type.getKeyType()), Objects.requireNonNull(type.getValueType()), ids);
            default -> throw IcebergReadException.unsupported("The SQL type " + type + " is not supported");
        };
    }

    private static Type toDecimal(RelDataType type) {
        if (type.getScale() > DECIMAL_DIGITS) {
            throw IcebergReadException.unsupported("A decimal has at most 38 digits, and " + type + " has more");
        }
        return Types.DecimalType.of(Math.max(type.getPrecision(), type.getScale()), type.getScale());
    }

    private static Type toStruct(RelDataType type, AtomicInteger ids) {
        int id = ids.getAndAdd(type.getFieldCount());
        List<Types.NestedField> fields = new ArrayList<>();
        for (RelDataTypeField field : type.getFieldList()) {
            Type fieldType = toIceberg(field.getType(), ids);
            id++;
            fields.add(
                    type.isNullable() || isOptional(field.getType())
                            ? Types.NestedField.optional(id, field.getName(), fieldType)
                            : Types.NestedField.required(id, field.getName(), fieldType));
        }
        return Types.StructType.of(fields);
    }

    private static Type toList(RelDataType element, AtomicInteger ids) {
        int id = ids.incrementAndGet();
        Type elementType = toIceberg(element, ids);
        return isOptional(element)
                ? Types.ListType.ofOptional(id, elementType)
                : Types.ListType.ofRequired(id, elementType);
    }

    private static Type toMap(RelDataType key, RelDataType value, AtomicInteger ids) {
        int keyId = ids.incrementAndGet();
        int valueId = ids.incrementAndGet();
        Type keyType = toIceberg(key, ids);
        Type valueType = toIceberg(value, ids);
        return isOptional(value)
                ? Types.MapType.ofOptional(keyId, valueId, keyType, valueType)
                : Types.MapType.ofRequired(keyId, valueId, keyType, valueType);
    }

    private static boolean isOptional(RelDataType type) {
        return type.isNullable() || CommonTypes.isNull(type);
    }
}
