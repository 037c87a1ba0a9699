package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlCastFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.function.Functions;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.jspecify.annotations.Nullable;

/** Turns validated calls into Calcite's expressions, where its own way would round, cut or repeat an operand. */
final class Convertlets implements SqlRexConvertletTable {
    @Override
    public @Nullable SqlRexConvertlet get(SqlCall call) {
        SqlOperator operator = call.getOperator();
        if (operator instanceof ScalarFunction function) {
            return (context, same) -> function(function, context, call);
        }
        if (operator instanceof SqlAggFunction aggregate) {
            return (context, same) ->
                    StandardConvertletTable.INSTANCE.convertAggregateFunction(context, aggregate, call);
        }
        return switch (call.getKind()) {
            case EQUALS,
                    NOT_EQUALS,
                    LESS_THAN,
                    LESS_THAN_OR_EQUAL,
                    GREATER_THAN,
                    GREATER_THAN_OR_EQUAL,
                    IS_DISTINCT_FROM,
                    IS_NOT_DISTINCT_FROM ->
                (context, same) -> compare(
                        context.getRexBuilder(),
                        call.getKind() == SqlKind.NOT_EQUALS ? SqlStdOperatorTable.NOT_EQUALS : operator,
                        context.convertExpression(call.operand(0)),
                        context.convertExpression(call.operand(1)));
            case BETWEEN -> Convertlets::between;
            case COALESCE -> (context, same) -> function(Functions.named("COALESCE"), context, call);
            case CAST, SAFE_CAST -> Convertlets::cast;
            default -> StandardConvertletTable.INSTANCE.get(call);
        };
    }

    private static List<RexNode> operands(SqlRexContext context, SqlCall call) {
        return call.getOperandList().stream().map(context::convertExpression).toList();
    }

    private static RexNode function(ScalarFunction function, SqlRexContext context, SqlCall call) {
        RexBuilder builder = context.getRexBuilder();
        List<RexNode> operands = operands(context, call);
        RelDataType type = builder.deriveReturnType(function, operands);
        RexNode lowered = function.definition().lowering.lower(builder, type, operands);
        return lowered == null ? builder.makeCall(type, function, operands) : lowered;
    }

    private static RexNode cast(SqlRexContext context, SqlCall call) {
        RexBuilder builder = context.getRexBuilder();
        boolean safe = call.getKind() == SqlKind.SAFE_CAST;
        RelDataType named = call.operand(1) instanceof SqlDataTypeSpec spec
                ? spec.deriveType(context.getValidator())
                : builder.getTypeFactory().createSqlIntervalType(call.operand(1));
        if (SqlUtil.isNullLiteral(call.operand(0), false)) {
            return builder.makeNullLiteral(builder.getTypeFactory().createTypeWithNullability(named, true));
        }
        RexNode operand = context.convertExpression(call.operand(0));
        RelDataType type = SqlCastFunction.deriveType(builder.getTypeFactory(), operand.getType(), named, safe);
        return builder.makeCast(type, operand, safe, safe);
    }

    private static RexNode between(SqlRexContext context, SqlCall call) {
        RexBuilder builder = context.getRexBuilder();
        SqlBetweenOperator operator = (SqlBetweenOperator) call.getOperator();
        List<RexNode> operands = operands(context, call);
        RexNode within = within(builder, operands.get(0), operands.get(1), operands.get(2));
        if (operator.flag == SqlBetweenOperator.Flag.SYMMETRIC) {
            within = builder.makeCall(
                    SqlStdOperatorTable.OR, within, within(builder, operands.get(0), operands.get(2), operands.get(1)));
        }
        return operator.isNegated() ? builder.makeCall(SqlStdOperatorTable.NOT, within) : within;
    }

    private static RexNode within(RexBuilder builder, RexNode value, RexNode lower, RexNode upper) {
        return builder.makeCall(
                SqlStdOperatorTable.AND,
                compare(builder, SqlStdOperatorTable.GREATER_THAN_OR_EQUAL, value, lower),
                compare(builder, SqlStdOperatorTable.LESS_THAN_OR_EQUAL, value, upper));
    }

    /** Both sides get one type, which is what the keys of a join need. */
    private static RexNode compare(RexBuilder builder, SqlOperator operator, RexNode left, RexNode right) {
        boolean equality = operator.getKind() == SqlKind.EQUALS;
        if (left.isA(SqlKind.ROW) && right.isA(SqlKind.ROW) && (equality || operator.getKind() == SqlKind.NOT_EQUALS)) {
            List<RexNode> fields = IntStream.range(0, left.getType().getFieldCount())
                    .mapToObj(i -> compare(
                            builder,
                            operator,
                            ((RexCall) left).getOperands().get(i),
                            ((RexCall) right).getOperands().get(i)))
                    .toList();
            return equality ? RexUtil.composeConjunction(builder, fields) : RexUtil.composeDisjunction(builder, fields);
        }
        RelDataType common = CommonTypes.coercingText(left.getType(), right.getType());
        return common == null || SqlTypeUtil.isCharacter(common)
                ? builder.makeCall(operator, left, right)
                : builder.makeCall(operator, Casts.inPlan(builder, common, left), Casts.inPlan(builder, common, right));
    }
}
