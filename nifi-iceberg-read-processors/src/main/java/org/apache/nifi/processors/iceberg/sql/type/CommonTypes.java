package org.apache.nifi.processors.iceberg.sql.type;

import java.util.List;
import java.util.UUID;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The type to which two values are brought before they meet. No exact value is rounded on the way: where 38 digits
 * cannot hold both sides, a value that does not fit is an error.
 */
public final class CommonTypes {
    /** The scale at which a string is compared with a decimal. */
    private static final int TEXT_SCALE = 18;

    private CommonTypes() {}

    public static boolean isNull(RelDataType type) {
        return type.getSqlTypeName() == SqlTypeName.NULL || type.getSqlTypeName() == SqlTypeName.UNKNOWN;
    }

    /** As {@link RelDataTypeFactory#leastRestrictive}, but a string takes the type of the other side. */
    public static @Nullable RelDataType coercingText(RelDataType left, RelDataType right) {
        boolean leftIsText = SqlTypeUtil.isCharacter(left);
        if (leftIsText == SqlTypeUtil.isCharacter(right) || isNull(left) || isNull(right)) {
            return SqlTypes.FACTORY.leastRestrictive(List.of(left, right));
        }
        RelDataType parsed = forText(leftIsText ? right : left);
        return parsed == null
                ? null
                : SqlTypes.FACTORY.createTypeWithNullability(parsed, left.isNullable() || right.isNullable());
    }

    /** The type of a CASE or a UNION. A string is read as a date, time or UUID, and other values are printed. */
    public static @Nullable RelDataType forAlternatives(RelDataType left, RelDataType right) {
        RelDataType common = coercingText(left, right);
        boolean printed = common != null
                && (SqlTypeUtil.isNumeric(common) || SqlTypeUtil.isBoolean(common))
                && (SqlTypeUtil.isCharacter(left) || SqlTypeUtil.isCharacter(right));
        return printed ? SqlTypes.toSql(Types.StringType.get(), left.isNullable() || right.isNullable()) : common;
    }

    /** Whether a cast gives the same value or fails, and never rounds or prints it. */
    public static boolean keepsDigits(RelDataType from, RelDataType to) {
        if (SqlTypeUtil.isExactNumeric(from) && SqlTypeUtil.isExactNumeric(to)) {
            return from.getScale() <= to.getScale();
        }
        RelDataType common = SqlTypes.FACTORY.leastRestrictive(List.of(from, to));
        return common != null
                && (common.getComponentType() != null
                                && from.getComponentType() != null
                                && to.getComponentType() != null
                        ? keepsDigits(from.getComponentType(), to.getComponentType())
                        : SqlTypeUtil.equalSansNullability(
                                SqlTypes.FACTORY, SqlTypes.allNullable(common), SqlTypes.allNullable(to)));
    }

    private static @Nullable RelDataType forText(RelDataType other) {
        return switch (other.getSqlTypeName()) {
            case TINYINT, SMALLINT, INTEGER -> SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT);
            case DECIMAL -> SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, Math.max(other.getScale(), TEXT_SCALE));
            case TIME -> SqlTypes.FACTORY.createSqlType(SqlTypeName.TIME);
            case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                SqlTypes.timestamp(
                        SqlTypes.isZoned(other), Math.max(other.getPrecision(), SqlTypes.MICROSECOND_DIGITS));
            case BOOLEAN, BIGINT, REAL, DOUBLE, DATE, UUID -> other;
            default -> null;
        };
    }

    /** For two types that are not nested. Whether the result is nullable is the caller's to say. */
    static @Nullable RelDataType of(RelDataType left, RelDataType right) {
        RelDataTypeFactory factory = SqlTypes.FACTORY;
        if (SqlTypeUtil.equalSansNullability(factory, left, right)) {
            return left;
        }
        if (SqlTypeUtil.isNumeric(left) && SqlTypeUtil.isNumeric(right)) {
            return ofNumbers(left, right);
        }
        if (SqlTypeUtil.isCharacter(left) && SqlTypeUtil.isCharacter(right)) {
            return factory.createSqlType(SqlTypeName.VARCHAR);
        }
        if (SqlTypeUtil.isBinary(left) && SqlTypeUtil.isBinary(right)) {
            return factory.createSqlType(SqlTypeName.VARBINARY);
        }
        int digits = Math.max(left.getPrecision(), right.getPrecision());
        if (left.getSqlTypeName() == SqlTypeName.TIME && right.getSqlTypeName() == SqlTypeName.TIME) {
            return factory.createSqlType(SqlTypeName.TIME, digits);
        }
        return SqlTypes.hasDate(left) && SqlTypes.hasDate(right)
                ? SqlTypes.timestamp(SqlTypes.isZoned(left) || SqlTypes.isZoned(right), digits)
                : null;
    }

    private static RelDataType ofNumbers(RelDataType left, RelDataType right) {
        if (SqlTypeUtil.isApproximateNumeric(left) || SqlTypeUtil.isApproximateNumeric(right)) {
            boolean wide = left.getSqlTypeName() == SqlTypeName.DOUBLE || right.getSqlTypeName() == SqlTypeName.DOUBLE;
            return SqlTypes.FACTORY.createSqlType(wide ? SqlTypeName.DOUBLE : SqlTypeName.REAL);
        }
        if (SqlTypeUtil.isIntType(left) && SqlTypeUtil.isIntType(right)) {
            return left.getPrecision() > right.getPrecision() ? left : right;
        }
        int scale = Math.max(left.getScale(), right.getScale());
        int whole = Math.max(left.getPrecision() - left.getScale(), right.getPrecision() - right.getScale());
        return SqlTypes.decimal(whole + scale, scale);
    }
}
