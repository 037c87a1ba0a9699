package org.apache.nifi.processors.iceberg.sql.scan;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.ExactValues;
import org.apache.nifi.processors.iceberg.filter.Junctions;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.type.CommonTypes;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/**
 * Translates a condition on a table's row into an Iceberg predicate that holds for at least the rows asked for. NOT is
 * pushed down to the comparisons, and whatever has no translation becomes TRUE.
 */
public final class PruningTranslator {
    private static final Map<SqlKind, Operation> COMPARISONS = Map.of(
            SqlKind.EQUALS, Operation.EQ,
            SqlKind.NOT_EQUALS, Operation.NOT_EQ,
            SqlKind.LESS_THAN, Operation.LT,
            SqlKind.LESS_THAN_OR_EQUAL, Operation.LT_EQ,
            SqlKind.GREATER_THAN, Operation.GT,
            SqlKind.GREATER_THAN_OR_EQUAL, Operation.GT_EQ,
            SqlKind.IS_NOT_DISTINCT_FROM, Operation.EQ,
            SqlKind.IS_DISTINCT_FROM, Operation.NOT_EQ);

    private final Schema schema;
    private final ExpressionCompiler compiler;
    private final ZoneId zone;

    /** The rows in which a condition has a truth value, and perhaps also those in which it is UNKNOWN. */
    private record Wanted(boolean value, boolean unknown) {
        Wanted negated() {
            return new Wanted(!value, unknown);
        }

        Expression constant(@Nullable Object truth) {
            return (truth == null ? unknown : truth.equals(value))
                    ? Expressions.alwaysTrue()
                    : Expressions.alwaysFalse();
        }

        Expression withNulls(PrunedTerm term, Expression known) {
            return unknown ? Expressions.or(known, term.column().isNull()) : known;
        }
    }

    private record Constant(@Nullable Object value) {}

    private record Comparison(
            RexNode side,
            PrunedTerm term,
            Operation operation,
            @Nullable Object value) {}

    public PruningTranslator(Schema schema, ExpressionCompiler compiler, ZoneId zone) {
        this.schema = schema;
        this.compiler = compiler;
        this.zone = zone;
    }

    Expression mayMatch(RexNode condition) {
        return rows(condition, new Wanted(true, false));
    }

    /** A file that this predicate skips holds only rows that match. */
    public Expression mayNotMatch(RexNode condition) {
        return rows(condition, new Wanted(false, true));
    }

    private Expression rows(RexNode condition, Wanted wanted) {
        Constant constant = constant(condition);
        if (constant != null) {
            return wanted.constant(constant.value);
        }
        PrunedTerm flag = term(condition);
        if (flag != null) {
            return wanted.withNulls(flag, flag.compare(Operation.EQ, wanted.value));
        }
        List<RexNode> operands = RowExpressions.parts(condition);
        return switch (condition.getKind()) {
            case AND, OR ->
                condition.isA(SqlKind.AND) == wanted.value
                        ? Junctions.all(operands.stream()
                                .map(operand -> rows(operand, wanted))
                                .toList())
                        : any(operands, wanted);
            case NOT -> rows(operands.getFirst(), wanted.negated());
            case IS_TRUE -> rows(operands.getFirst(), new Wanted(wanted.value, !wanted.value));
            case IS_NOT_TRUE -> rows(operands.getFirst(), new Wanted(!wanted.value, wanted.value));
            case IS_FALSE -> rows(operands.getFirst(), new Wanted(!wanted.value, !wanted.value));
            case IS_NOT_FALSE -> rows(operands.getFirst(), new Wanted(wanted.value, wanted.value));
            case IS_NULL, IS_NOT_NULL ->
                nullTest(term(operands.getFirst()), condition.isA(SqlKind.IS_NULL) == wanted.value);
            case CAST ->
                SqlTypeUtil.isBoolean(operands.getFirst().getType())
                        ? rows(operands.getFirst(), wanted)
                        : Expressions.alwaysTrue();
            default -> condition instanceof RexCall call ? test(call, wanted) : Expressions.alwaysTrue();
        };
    }

    private static Expression nullTest(@Nullable PrunedTerm term, boolean isNull) {
        if (term == null) {
            return Expressions.alwaysTrue();
        }
        return isNull ? term.column().isNull() : term.column().notNull();
    }

    /** Gathers equalities on one term into a list, which Iceberg tests at once. */
    private Expression any(List<RexNode> conditions, Wanted wanted) {
        Map<RexNode, List<Comparison>> lists = new LinkedHashMap<>();
        List<Expression> alternatives = new ArrayList<>();
        for (RexNode condition : conditions) {
            Comparison equality =
                    wanted.value && condition.isA(SqlKind.EQUALS) ? comparison((RexCall) condition) : null;
            if (equality != null && equality.value != null) {
                lists.computeIfAbsent(equality.side, side -> new ArrayList<>()).add(equality);
            } else {
                alternatives.add(rows(condition, wanted));
            }
        }
        for (List<Comparison> list : lists.values()) {
            PrunedTerm term = list.getFirst().term;
            alternatives.add(wanted.withNulls(
                    term,
                    term.in(list.stream()
                            .map(each -> Objects.requireNonNull(each.value))
                            .toList())));
        }
        return Junctions.any(alternatives);
    }

    private Expression test(RexCall call, Wanted wanted) {
        String name = call.getOperator().getName();
        if (name.equals("LIKE") || name.equals("STARTS_WITH")) {
            return prefixTest(call, wanted);
        }
        Comparison comparison = COMPARISONS.containsKey(call.getKind()) ? comparison(call) : null;
        if (comparison == null) {
            return Expressions.alwaysTrue();
        }
        Operation operation = wanted.value ? comparison.operation : comparison.operation.negate();
        boolean nullSafe = call.isA(SqlKind.IS_DISTINCT_FROM) || call.isA(SqlKind.IS_NOT_DISTINCT_FROM);
        if (comparison.value == null) {
            return nullSafe ? nullTest(comparison.term, operation == Operation.EQ) : wanted.constant(null);
        }
        return (nullSafe ? new Wanted(wanted.value, operation == Operation.NOT_EQ) : wanted)
                .withNulls(comparison.term, comparison.term.compare(operation, comparison.value));
    }

    private @Nullable Comparison comparison(RexCall call) {
        Operation operation = Objects.requireNonNull(COMPARISONS.get(call.getKind()));
        for (int position = 0; position < 2; position++) {
            RexNode side = call.getOperands().get(position);
            RexNode other = call.getOperands().get(1 - position);
            PrunedTerm term = term(side);
            Constant constant = term != null && sameScale(side.getType(), other.getType()) ? constant(other) : null;
            if (term != null && constant != null) {
                return new Comparison(side, term, position == 0 ? operation : operation.flipLR(), constant.value);
            }
        }
        return null;
    }

    private static boolean sameScale(RelDataType left, RelDataType right) {
        return left.getSqlTypeName() == right.getSqlTypeName()
                || CommonTypes.isNull(right)
                || (SqlTypeUtil.isExactNumeric(left) && SqlTypeUtil.isExactNumeric(right))
                || (SqlTypeUtil.isBinary(left) && SqlTypeUtil.isBinary(right));
    }

    private Expression prefixTest(RexCall call, Wanted wanted) {
        RexNode text = call.getOperands().getFirst();
        PrunedTerm term = SqlTypeUtil.isCharacter(text.getType()) ? term(text) : null;
        List<String> arguments = new ArrayList<>();
        for (RexNode operand : call.getOperands().subList(1, call.operandCount())) {
            Constant constant = constant(operand);
            if (constant != null && constant.value instanceof String argument) {
                arguments.add(argument);
            }
        }
        if (term == null || arguments.size() < call.operandCount() - 1) {
            return Expressions.alwaysTrue();
        }
        LikePrefix prefix = call.getOperator().getName().equals("LIKE")
                ? LikePrefix.of(arguments.getFirst(), arguments.size() > 1 ? arguments.getLast() : "")
                : new LikePrefix(arguments.getFirst(), "%");
        Expression known;
        if (prefix.rest.isEmpty()) {
            known = term.compare(wanted.value ? Operation.EQ : Operation.NOT_EQ, prefix.text);
        } else if (wanted.value) {
            known = term.column().startsWith(prefix.text);
        } else {
            known = prefix.rest.equals("%")
                    ? term.column().notStartsWith(prefix.text)
                    : term.column().notNull();
        }
        return wanted.withNulls(term, known);
    }

    /** @param rest the pattern from its first wildcard on */
    private record LikePrefix(String text, String rest) {
        static LikePrefix of(String pattern, String escape) {
            StringBuilder text = new StringBuilder();
            int position = 0;
            while (position < pattern.length()) {
                boolean escaped = !escape.isEmpty() && pattern.startsWith(escape, position);
                int literal = escaped ? position + escape.length() : position;
                if (escaped
                        ? literal == pattern.length() || escape.equals("%")
                        : "%_".indexOf(pattern.charAt(position)) >= 0) {
                    return new LikePrefix(text.toString(), escaped ? "_" : pattern.substring(position));
                }
                text.append(pattern.charAt(literal));
                position = literal + 1;
            }
            return new LikePrefix(text.toString(), "");
        }
    }

    private @Nullable PrunedTerm term(RexNode expression) {
        return PrunedTerm.of(expression, schema, zone);
    }

    /** Null also for a constant that fails: the exact test reports that, if a row ever reaches it. */
    private @Nullable Constant constant(RexNode expression) {
        if (!RowExpressions.isConstant(expression)) {
            return null;
        }
        try {
            Object value = compiler.constant(expression);
            return new Constant(value == null ? null : ExactValues.of(SqlTypes.toIceberg(expression.getType()), value));
        } catch (IcebergReadException failure) {
            return null;
        }
    }
}
