package org.apache.nifi.processors.iceberg.sql.compile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.CaseExpression;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.Comparisons;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.LikePattern;
import org.apache.nifi.processors.iceberg.sql.expression.predicate.Logic;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;
import org.apache.nifi.processors.iceberg.sql.function.math.Arithmetic;
import org.apache.nifi.processors.iceberg.sql.function.math.MathFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.Lambda;
import org.apache.nifi.processors.iceberg.sql.function.nested.LambdaFunctions;
import org.apache.nifi.processors.iceberg.sql.function.nested.NestedFunctions;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Turns Calcite's expressions into nodes. Equal expressions become one node, so it serves one input only. */
final class RexTranslator {
    private static final Pattern NANOSECONDS = Pattern.compile("\\.\\d{7}");

    private final Environment environment;
    private final Parameters parameters;
    private final Map<RexNode, Expression> translated = new HashMap<>();
    private long constantBytes;

    RexTranslator(Environment environment, Parameters parameters) {
        this.environment = environment;
        this.parameters = parameters;
    }

    Expression translate(RexNode expression) {
        Expression node = translated.get(expression);
        if (node != null && RexUtil.isDeterministic(expression)) {
            node.shared = true;
            return node;
        }
        node = switch (expression) {
            case RexInputRef column -> new Expression.Column(column.getType(), column.getIndex());
            case RexLiteral literal -> Literals.of(literal);
            case RexDynamicParam parameter -> parameters.exactly(parameter);
            case RexFieldAccess access ->
                NestedFunctions.field(
                        new Call(
                                "a field",
                                access.getType(),
                                List.of(translate(access.getReferenceExpr())),
                                environment),
                        access.getField().getIndex());
            case RexOver ignored -> throw IcebergReadException.unsupported("A window function is not supported here");
            case RexSubQuery ignored -> throw IcebergReadException.unsupported("A subquery is not supported here");
            case RexCall call -> call.getOperator().equals(LambdaFunctions.LAMBDA) ? lambda(call) : translateCall(call);
            default -> throw IcebergReadException.unsupported("The expression " + expression + " is not supported");
        };
        if (node instanceof Constant constant) {
            constantBytes += constant.value().bytes();
            ValueErrors.checkTotalBytes(constantBytes);
        }
        translated.put(expression, node);
        return node;
    }

    private Expression lambda(RexCall lambda) {
        List<RexNode> captured = new ArrayList<>();
        RexNode body =
                asColumns(lambda.getOperands().getLast(), lambda.getOperands().getFirst(), captured);
        return new Lambda(
                lambda.getType(),
                Casts.convert(
                        new RexTranslator(environment, parameters).translate(body), lambda.getType(), environment),
                captured.stream().map(this::translate).toList());
    }

    /**
     * Turns a lambda's parameters into the first columns, and the columns that it reads into the following ones.
     *
     * @param depth null inside another lambda of the same depth, which the planner has put in the place of a column
     */
    private static RexNode asColumns(RexNode body, @Nullable RexNode depth, List<RexNode> captured) {
        return RowExpressions.rewrite(SqlTypes.REX_BUILDER, body, node -> {
            if (node instanceof RexInputRef) {
                if (!captured.contains(node)) {
                    captured.add(node);
                }
                return new RexInputRef(Lambda.MOST_PARAMETERS + captured.indexOf(node), node.getType());
            }
            if (!(node instanceof RexCall call) || call.getOperands().isEmpty()) {
                return null;
            }
            List<RexNode> operands = call.getOperands();
            boolean own = operands.getFirst().equals(depth);
            if (call.getOperator().equals(LambdaFunctions.PARAMETER)) {
                // What gave it its type is not needed any more, and must not be captured.
                return own
                        ? new RexInputRef(RexLiteral.intValue(operands.get(1)), call.getType())
                        : call.clone(call.getType(), operands.subList(0, 2));
            }
            return own && call.getOperator().equals(LambdaFunctions.LAMBDA) ? asColumns(call, null, captured) : null;
        });
    }

    private Expression translateCall(RexCall call) {
        List<RexNode> operands = call.getOperands();
        return switch (call.getKind()) {
            case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
                Comparisons.compare(
                        call.getKind(), comparand(operands.get(0)), comparand(operands.get(1)), environment);
            case IS_NOT_DISTINCT_FROM -> Comparisons.same(callOf(call, this::comparand));
            case IS_DISTINCT_FROM -> Logic.not(Comparisons.same(callOf(call, this::comparand)));
            case IS_NULL -> Logic.isNull(callOf(call, this::comparand));
            case IS_NOT_NULL -> Logic.not(Logic.isNull(callOf(call, this::comparand)));
            case CAST -> Casts.convert(castOperand(call), call.getType(), environment);
            case SAFE_CAST -> Casts.tryConvert(castOperand(call), call.getType(), environment);
            case AND, OR ->
                Logic.junction(
                        RexUtil.flatten(operands, call.getOperator()).stream()
                                .map(this::translate)
                                .toList(),
                        call.getKind() == SqlKind.OR);
            default -> translateOperation(call.getOperator(), callOf(call, this::translate));
        };
    }

    private Call callOf(RexCall call, Function<RexNode, Expression> translation) {
        List<Expression> operands = new ArrayList<>();
        for (RexNode operand : call.getOperands()) {
            operands.add(translation.apply(operand));
        }
        return new Call(call.getOperator().getName(), call.getType(), operands, environment);
    }

    private static Expression translateOperation(SqlOperator operator, Call call) {
        if (operator instanceof ScalarFunction function) {
            return function.compile(call);
        }
        return switch (operator.getKind()) {
            case NOT -> Logic.not(call.operand(0));
            case IS_TRUE -> Logic.is(call.operand(0), true);
            case IS_FALSE -> Logic.is(call.operand(0), false);
            case IS_NOT_TRUE -> Logic.not(Logic.is(call.operand(0), true));
            case IS_NOT_FALSE -> Logic.not(Logic.is(call.operand(0), false));
            case PLUS -> Arithmetic.ADDITION.compile(call);
            case MINUS -> Arithmetic.SUBTRACTION.compile(call);
            case TIMES -> Arithmetic.MULTIPLICATION.compile(call);
            case DIVIDE -> Arithmetic.DIVISION.compile(call);
            case MOD -> Arithmetic.REMAINDER.compile(call);
            case PLUS_PREFIX -> call.operand(0);
            case MINUS_PREFIX -> MathFunctions.negate(call);
            case CASE -> CaseExpression.ofCase(call);
            case COALESCE -> CaseExpression.ofCoalesce(call);
            case LIKE ->
                ((SqlLikeOperator) operator).isNegated()
                        ? Logic.not(LikePattern.compile(call))
                        : LikePattern.compile(call);
            case ITEM -> NestedFunctions.item(call);
            case ROW -> NestedFunctions.row(call);
            case ARRAY_VALUE_CONSTRUCTOR, MULTISET_VALUE_CONSTRUCTOR -> NestedFunctions.list(call);
            case MAP_VALUE_CONSTRUCTOR -> NestedFunctions.map(call);
            default -> throw IcebergReadException.unsupported(operator.getName() + " is not supported");
        };
    }

    /** A side of a comparison needs neither a cast that only widens it, nor the type that a parameter was given. */
    private Expression comparand(RexNode side) {
        if (side instanceof RexDynamicParam parameter) {
            return parameters.asGiven(parameter);
        }
        if (side instanceof RexCall cast && cast.getKind() == SqlKind.CAST && !castsParameter(cast)) {
            RexNode operand = cast.getOperands().getFirst();
            if (onlyWidens(operand.getType(), cast.getType())) {
                return comparand(operand);
            }
            if (SqlTypes.isTimestamp(cast.getType())
                    && cast.getType().getPrecision() > SqlTypes.MICROSECOND_DIGITS
                    && hasNoNanoseconds(operand)) {
                // Nanoseconds reach only from 1677 to 2262, and the other side may be compared with any year.
                return Casts.convert(
                        translate(operand),
                        SqlTypes.timestamp(SqlTypes.isZoned(cast.getType()), SqlTypes.MICROSECOND_DIGITS),
                        environment);
            }
        }
        return translate(side);
    }

    private static boolean hasNoNanoseconds(RexNode value) {
        return value instanceof RexLiteral literal && literal.getValue() instanceof NlsString text
                ? !NANOSECONDS.matcher(text.getValue()).find()
                : SqlTypeUtil.isDatetime(value.getType())
                        && value.getType().getPrecision() <= SqlTypes.MICROSECOND_DIGITS;
    }

    private static boolean onlyWidens(RelDataType from, RelDataType to) {
        if (!Comparisons.needNoCast(from, to)) {
            return false;
        }
        if (SqlTypes.isTimestamp(from)) {
            return to.getPrecision() >= from.getPrecision();
        }
        boolean holdsAll = to.getPrecision() - to.getScale() >= from.getPrecision() - from.getScale()
                && (SqlTypeUtil.isDecimal(to) || SqlTypeUtil.isIntType(from));
        return to.getScale() >= from.getScale() && (holdsAll || to.getPrecision() == SqlTypes.DECIMAL_DIGITS);
    }

    private Expression castOperand(RexCall cast) {
        RexNode operand = cast.getOperands().getFirst();
        return castsParameter(cast) ? parameters.asGiven((RexDynamicParam) operand) : translate(operand);
    }

    /** CAST(? AS type) gives the parameter that type, and asks for the rounding that goes with it. */
    private static boolean castsParameter(RexCall cast) {
        return cast.getOperands().getFirst() instanceof RexDynamicParam parameter
                && SqlTypeUtil.equalSansNullability(SqlTypes.FACTORY, parameter.getType(), cast.getType());
    }
}
