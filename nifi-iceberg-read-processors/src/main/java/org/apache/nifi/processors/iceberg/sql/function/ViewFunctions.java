package org.apache.nifi.processors.iceberg.sql.function;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.definition.Signature;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** What gives a view the meaning that it has in its own dialect, where that depends on the types. */
final class ViewFunctions {
    private static final int LEAST_QUOTIENT_SCALE = 6;

    private ViewFunctions() {}

    static List<NamedFunction> all() {
        return List.of(
                function("$NOT_INTEGER")
                        .takes(OperandKind.ANY, OperandKind.ANY)
                        .returns(operands -> operands.types().stream().anyMatch(SqlTypeUtil::isDecimal)
                                        || !SqlTypeUtil.isNumeric(operands.get(0))
                                ? operands.get(0)
                                : SqlTypes.FACTORY.createSqlType(SqlTypeName.DOUBLE))
                        .as(call -> call.convert(0, call.sqlType())),
                function("$AT_SCALE")
                        .takes(OperandKind.ANY, OperandKind.INTEGER, OperandKind.ANY, OperandKind.ANY)
                        .returns(operands -> SqlTypeUtil.isDecimal(operands.get(0))
                                ? SqlTypes.decimal(
                                        SqlTypes.DECIMAL_DIGITS,
                                        Objects.requireNonNull(operands.literalNumber(1))
                                                        .intValue()
                                                + Math.max(
                                                        operands.get(2).getScale(),
                                                        operands.get(3).getScale()))
                                : operands.get(0))
                        .lowered((builder, type, operands) -> Casts.inPlan(builder, type, operands.getFirst()))
                        .as(call -> call.convert(0, call.sqlType())),
                function("$SPARKS_QUOTIENT")
                        .takes(OperandKind.ANY, OperandKind.ANY, OperandKind.ANY)
                        .returns(ViewFunctions::sparksQuotient)
                        .lowered((builder, type, operands) -> Casts.inPlan(builder, type, operands.getFirst()))
                        .as(call -> call.convert(0, call.sqlType())),
                whole("$TRUNCATED", "TRUNCATE"),
                whole("$ROUNDED", "ROUND"),
                function("$PRINTED_ALIKE")
                        .takes(OperandKind.ANY)
                        .returns(ViewFunctions::printedAlike)
                        .lowered((builder, type, operands) -> operands.getFirst())
                        .as(call -> call.operand(0)));
    }

    /** The operands are the quotient, the dividend and the divisor. */
    private static RelDataType sparksQuotient(Signature operands) {
        if (!SqlTypeUtil.isDecimal(operands.get(0))) {
            return operands.get(0);
        }
        int whole = sparksPrecision(operands, 1)
                - operands.get(1).getScale()
                + operands.get(2).getScale();
        int wanted = operands.get(1).getScale() + sparksPrecision(operands, 2) + 1;
        int scale = Math.max(LEAST_QUOTIENT_SCALE, Math.min(wanted, SqlTypes.DECIMAL_DIGITS - whole));
        return SqlTypes.decimal(Math.min(SqlTypes.DECIMAL_DIGITS, whole + scale), scale);
    }

    /** A literal has only its own digits, and a long has twenty. */
    private static int sparksPrecision(Signature operands, int index) {
        BigDecimal literal = operands.literalNumber(index);
        RelDataType type = operands.get(index);
        return literal != null
                ? Math.max(literal.precision(), literal.scale())
                : type.getPrecision() + (type.getSqlTypeName() == SqlTypeName.BIGINT ? 1 : 0);
    }

    private static ScalarFunction whole(String name, String rounding) {
        return function(name)
                .takes(OperandKind.ANY)
                .returns(operands -> SqlTypeUtil.isDecimal(operands.get(0))
                        ? SqlTypes.decimal(SqlTypes.DECIMAL_DIGITS, 0)
                        : operands.get(0))
                .as(call -> SqlTypeUtil.isNumeric(call.sqlType())
                        ? Functions.named(rounding).compile(call)
                        : call.operand(0));
    }

    private static RelDataType printedAlike(Signature operands) {
        RelDataType type = operands.get(0);
        if (!(SqlTypeUtil.isCharacter(type)
                || SqlTypeUtil.isExactNumeric(type)
                || SqlTypeUtil.isBoolean(type)
                || SqlTypeUtil.isDate(type))) {
            throw operands.refusal(
                    "A value of the type " + type + " is turned into text, which its dialect prints differently");
        }
        return type;
    }
}
