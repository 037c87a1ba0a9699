package org.apache.nifi.processors.iceberg.sql.function.math;

import java.util.List;
import java.util.Objects;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.ExactNumbers;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Kernel;
import org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.time.TimeFunctions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** The four operators and MOD. On numbers they become Calcite's own; on dates, times and intervals they stay these. */
public final class ArithmeticOperators {
    public static final SqlIntervalQualifier SECONDS =
            new SqlIntervalQualifier(TimeUnit.SECOND, null, SqlParserPos.ZERO);
    private static final RelDataType DURATION = SqlTypes.FACTORY.createSqlIntervalType(SECONDS);
    private static final RelDataType FACTOR = SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, ExactNumbers.LONG_DIGITS);

    private ArithmeticOperators() {}

    public static List<NamedFunction> all() {
        return List.of(
                operator("+", Arithmetic.ADDITION, SqlStdOperatorTable.PLUS),
                operator("-", Arithmetic.SUBTRACTION, SqlStdOperatorTable.MINUS),
                operator("*", Arithmetic.MULTIPLICATION, SqlStdOperatorTable.MULTIPLY),
                operator("/", Arithmetic.DIVISION, SqlStdOperatorTable.DIVIDE),
                operator("MOD", Arithmetic.REMAINDER, SqlStdOperatorTable.MOD)
                        .described("x, y", "The remainder, as `x % y`."));
    }

    private static ScalarFunction operator(String name, Arithmetic operation, SqlOperator standard) {
        return FunctionDefinition.function(name)
                .takes(OperandKind.TERM, OperandKind.TERM)
                .returns(operands -> resultType(operation, operands.get(0), operands.get(1)))
                .nullOnlyForNull()
                .lowered((builder, type, operands) -> {
                    if (!operands.stream().allMatch(operand -> SqlTypeUtil.isNumeric(operand.getType()))) {
                        return null;
                    }
                    boolean oneType = operation == Arithmetic.REMAINDER || SqlTypeUtil.isApproximateNumeric(type);
                    return builder.makeCall(
                            type,
                            standard,
                            oneType
                                    ? operands.stream()
                                            .map(operand -> Casts.inPlan(builder, type, operand))
                                            .toList()
                                    : operands);
                })
                .as(call -> compile(operation, call));
    }

    private static @Nullable RelDataType resultType(Arithmetic operation, RelDataType left, RelDataType right) {
        if (SqlTypeUtil.isNumeric(left) && SqlTypeUtil.isNumeric(right)) {
            return ofNumbers(operation, left, right);
        }
        if (isReversed(operation, left, right)) {
            return resultType(operation, right, left);
        }
        return switch (operation) {
            case ADDITION, SUBTRACTION -> ofSum(operation, left, right);
            case MULTIPLICATION, DIVISION -> {
                if (!SqlTypeUtil.isInterval(left) || !SqlTypeUtil.isNumeric(right)) {
                    yield null;
                }
                yield isMonths(left) || (operation == Arithmetic.MULTIPLICATION && SqlTypeUtil.isIntType(right))
                        ? left
                        : DURATION;
            }
            case REMAINDER -> null;
        };
    }

    private static @Nullable RelDataType ofNumbers(Arithmetic operation, RelDataType left, RelDataType right) {
        RelDataTypeFactory factory = SqlTypes.FACTORY;
        RelDataTypeSystem rules = factory.getTypeSystem();
        RelDataType decimal =
                switch (operation) {
                    case ADDITION, SUBTRACTION -> rules.deriveDecimalPlusType(factory, left, right);
                    case MULTIPLICATION -> rules.deriveDecimalMultiplyType(factory, left, right);
                    case DIVISION -> rules.deriveDecimalDivideType(factory, left, right);
                    case REMAINDER -> rules.deriveDecimalModType(factory, left, right);
                };
        return decimal == null ? factory.leastRestrictive(List.of(left, right)) : decimal;
    }

    /** Whether the point in time, or the interval that is multiplied, comes second. */
    private static boolean isReversed(Arithmetic operation, RelDataType left, RelDataType right) {
        return (operation == Arithmetic.ADDITION && SqlTypeUtil.isDatetime(right) && !SqlTypeUtil.isDatetime(left))
                || (operation == Arithmetic.MULTIPLICATION
                        && SqlTypeUtil.isInterval(right)
                        && SqlTypeUtil.isNumeric(left));
    }

    private static @Nullable RelDataType ofSum(Arithmetic operation, RelDataType left, RelDataType right) {
        if (SqlTypeUtil.isDatetime(left)
                && (SqlTypeUtil.isInterval(right) || (SqlTypeUtil.isDate(left) && SqlTypeUtil.isIntType(right)))) {
            return TimeFunctions.unitOf(right).typeAfterAdding(left);
        }
        RelDataType common = SqlTypes.FACTORY.leastRestrictive(List.of(left, right));
        if (common == null || SqlTypeUtil.isInterval(common)) {
            return common;
        }
        if (operation != Arithmetic.SUBTRACTION
                || !SqlTypeUtil.isDatetime(common)
                || common.getPrecision() > SqlTypes.MICROSECOND_DIGITS) {
            return null;
        }
        return SqlTypeUtil.isDate(common) ? SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT) : DURATION;
    }

    private static boolean isMonths(RelDataType type) {
        return type.getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH;
    }

    private static Expression compile(Arithmetic operation, Call call) {
        RelDataType left = call.operandType(0);
        RelDataType right = call.operandType(1);
        if (isReversed(operation, left, right)) {
            return compile(operation, call.with(call.operands().reversed()));
        }
        if (SqlTypeUtil.isDatetime(call.sqlType())) {
            long perUnit = TimeFunctions.perUnit(right);
            long divisor = operation == Arithmetic.SUBTRACTION ? -perUnit : perUnit;
            return TimeFunctions.add(call, TimeFunctions.unitOf(right), amount -> Math.divideExact(amount, divisor));
        }
        if (SqlTypeUtil.isDatetime(left)) {
            Call aligned =
                    call.converted(Objects.requireNonNull(SqlTypes.FACTORY.leastRestrictive(List.of(left, right))));
            return aligned.compute(
                    Kernel.ofLongs(call.type(), row -> Math.subtractExact(row.integer(0), row.integer(1))));
        }
        boolean approximateFactor = SqlTypeUtil.isInterval(left) && SqlTypeUtil.isApproximateNumeric(right);
        return operation.compile(
                approximateFactor ? call.with(List.of(call.operand(0), call.convert(1, FACTOR))) : call);
    }
}
