package org.apache.nifi.processors.iceberg.sql.type;

import java.math.RoundingMode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The limits of the types, and the result types of arithmetic and aggregates. */
final class ExactTypeSystem extends RelDataTypeSystemImpl {
    /** The least scale of a quotient or an average of decimals. */
    private static final int QUOTIENT_SCALE = 10;

    @Override
    public int getMaxPrecision(SqlTypeName name) {
        return switch (name) {
            case DECIMAL -> SqlTypes.DECIMAL_DIGITS;
            case TIME -> SqlTypes.MICROSECOND_DIGITS;
            case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> SqlTypes.NANOSECOND_DIGITS;
            case VARCHAR, BINARY, VARBINARY -> Integer.MAX_VALUE;
            default -> super.getMaxPrecision(name);
        };
    }

    @Override
    public int getDefaultPrecision(SqlTypeName name) {
        return switch (name) {
            case TIME, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE, TIMESTAMP_TZ -> SqlTypes.MICROSECOND_DIGITS;
            case CHAR, BINARY -> RelDataType.PRECISION_NOT_SPECIFIED;
            default ->
                SqlTypeName.INTERVAL_TYPES.contains(name)
                        ? SqlTypeName.MAX_INTERVAL_START_PRECISION
                        : super.getDefaultPrecision(name);
        };
    }

    @Override
    public int getMaxScale(SqlTypeName name) {
        return name == SqlTypeName.DECIMAL ? SqlTypes.DECIMAL_DIGITS : super.getMaxScale(name);
    }

    @Override
    public RoundingMode roundingMode() {
        return RoundingMode.HALF_UP;
    }

    @Override
    public boolean shouldConvertRaggedUnionTypesToVarying() {
        return true;
    }

    @Override
    public RelDataType deriveSumType(RelDataTypeFactory factory, RelDataType argument) {
        RelDataType sum = argument;
        if (SqlTypeUtil.isIntType(argument)) {
            sum = factory.createSqlType(SqlTypeName.BIGINT);
        } else if (SqlTypeUtil.isDecimal(argument)) {
            sum = SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, argument.getScale());
        } else if (SqlTypeUtil.isApproximateNumeric(argument)) {
            sum = factory.createSqlType(SqlTypeName.DOUBLE);
        }
        return factory.createTypeWithNullability(sum, argument.isNullable());
    }

    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory factory, RelDataType argument) {
        RelDataType average = SqlTypeUtil.isDecimal(argument)
                ? SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, Math.max(argument.getScale(), QUOTIENT_SCALE))
                : factory.createSqlType(SqlTypeName.DOUBLE);
        // Also the type of the variance of a sample, which is NULL for one row.
        return factory.createTypeWithNullability(average, true);
    }

    @Override
    public RelDataType deriveCovarType(RelDataTypeFactory factory, RelDataType first, RelDataType second) {
        return factory.createTypeWithNullability(factory.createSqlType(SqlTypeName.DOUBLE), true);
    }

    @Override
    public @Nullable RelDataType deriveDecimalDivideType(
            RelDataTypeFactory factory, RelDataType left, RelDataType right) {
        if (!isDecimalOperation(left, right)) {
            return null;
        }
        int whole = left.getPrecision() - left.getScale() + right.getScale();
        int wanted = Math.min(left.getScale() + right.getPrecision() + 1, SqlTypes.DECIMAL_DIGITS - whole);
        int scale = Math.max(Math.max(left.getScale(), QUOTIENT_SCALE), wanted);
        return SqlTypes.decimal(whole + scale, scale);
    }

    @Override
    public @Nullable RelDataType deriveDecimalModType(RelDataTypeFactory factory, RelDataType left, RelDataType right) {
        return isDecimalOperation(left, right) ? CommonTypes.of(left, right) : null;
    }

    private static boolean isDecimalOperation(RelDataType left, RelDataType right) {
        return SqlTypeUtil.isExactNumeric(left)
                && SqlTypeUtil.isExactNumeric(right)
                && (SqlTypeUtil.isDecimal(left) || SqlTypeUtil.isDecimal(right));
    }
}
