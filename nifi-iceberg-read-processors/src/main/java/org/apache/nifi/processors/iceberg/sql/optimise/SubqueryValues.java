package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.analyse.SqlOperators;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.jspecify.annotations.Nullable;

/** Expresses the subqueries of one plan node through joins on that node's input, with SQL's three-valued logic. */
final class SubqueryValues {
    private final SubqueryJoiner outer;
    private final RexBuilder builder;
    private final BiFunction<RelNode, RexNode, RelNode> prepare;

    /** @param prepare gives a subquery's plan without subqueries of its own, reading the outer row from the given variable */
    SubqueryValues(RelNode input, BiFunction<RelNode, RexNode, RelNode> prepare) {
        this.outer = new SubqueryJoiner(input);
        this.builder = PlanNodes.builder(input);
        this.prepare = prepare;
    }

    /** The input, with any columns that were added after its own. */
    RelNode plan() {
        return outer.plan();
    }

    /** Applies a condition as a semi-join or an anti-join, if it is one. */
    boolean tryFilter(RexNode condition) {
        boolean negated = condition.isA(SqlKind.NOT);
        RexNode positive = negated ? ((RexCall) condition).getOperands().getFirst() : condition;
        if (!(positive instanceof RexSubQuery subquery)
                || subquery.getOperands().stream()
                        .anyMatch(
                                operand -> RowExpressions.hasSubquery(operand) || !RowExpressions.isMovable(operand))) {
            return false;
        }
        JoinRelType type = negated ? JoinRelType.ANTI : JoinRelType.SEMI;
        if (subquery.isA(SqlKind.EXISTS)) {
            return outer.tryFilter(prepare.apply(subquery.rel, outer.row()), type);
        }
        if (!subquery.isA(SqlKind.IN)) {
            return false;
        }
        RelNode rows = prepare.apply(subquery.rel, outer.row());
        RexNode equal = rowEquals(subquery.getOperands(), rows);
        if (negated && equal.getType().isNullable()) {
            return subquery.getOperands().size() == 1 && tryNotIn(rows, equal);
        }
        return outer.tryFilter(PlanNodes.filter(rows, List.of(equal)), type);
    }

    /** Three anti-joins: no value is equal, none is NULL, and a NULL meets none. Of a scan, the last two read next to nothing. */
    private boolean tryNotIn(RelNode rows, RexNode equal) {
        RexNode operand = RowExpressions.parts(equal).getFirst();
        return PlanNodes.isRepeatableScan(rows)
                && RelOptUtil.getVariablesUsed(rows).isEmpty()
                && outer.tryFilter(PlanNodes.filter(rows, List.of(equal)), JoinRelType.ANTI)
                && outer.tryFilter(whereNull(rows, PlanNodes.column(rows, 0)), JoinRelType.ANTI)
                && outer.tryFilter(whereNull(outer.firstRow(rows), operand), JoinRelType.ANTI);
    }

    private RelNode whereNull(RelNode rows, RexNode value) {
        return PlanNodes.filter(rows, List.of(builder.makeCall(SqlStdOperatorTable.IS_NULL, value)));
    }

    /** The expression over {@link #plan()}, without subqueries. */
    RexNode replace(RexNode expression) {
        return RowExpressions.rewrite(
                builder, expression, node -> node instanceof RexSubQuery subquery ? value(subquery) : null);
    }

    private RexNode value(RexSubQuery subquery) {
        List<RexNode> operands =
                subquery.getOperands().stream().map(this::replace).toList();
        if (operands.stream().anyMatch(RexOver::containsOver)) {
            throw IcebergReadException.unsupported(
                    "A window function cannot be compared with a subquery. Select it in an inner query first");
        }
        RelNode rows = prepare.apply(subquery.rel, outer.row());
        RexNode value =
                switch (subquery.getKind()) {
                    case SCALAR_QUERY -> scalar(rows);
                    case EXISTS -> outer.exists(rows);
                    case IN -> in(operands, rows);
                    case SOME ->
                        some(operands.getFirst(), ((SqlQuantifyOperator) subquery.getOperator()).comparisonKind, rows);
                    default ->
                        throw IcebergReadException.unsupported(
                                subquery.getOperator().getName() + " on a subquery is not supported");
                };
        QueryLimits.checkPlan(outer.plan());
        return value;
    }

    private RexNode scalar(RelNode rows) {
        List<RexNode> row = singleRow(rows);
        if (row != null) {
            return row.getFirst();
        }
        // The count is tested above the join, so that a key which no outer row asks for may have several rows.
        List<RexNode> values = outer.aggregate(
                rows,
                List.of(
                        PlanNodes.call(SqlStdOperatorTable.COUNT, rows),
                        PlanNodes.call(SqlStdOperatorTable.ANY_VALUE, rows, 0)));
        return SqlOperators.onlyValue(values.getFirst(), values.getLast());
    }

    /** The columns of an aggregation without GROUP BY, which has a row even for no input. Null for any other plan. */
    private @Nullable List<RexNode> singleRow(RelNode rows) {
        if (rows instanceof Aggregate aggregate
                && aggregate.getGroupCount() == 0
                && aggregate.getGroupSets().size() == 1
                && aggregate.getAggCallList().stream()
                        .allMatch(call -> call.getType().isNullable() || SqlTypeUtil.isExactNumeric(call.getType()))) {
            return outer.aggregate(aggregate.getInput(), aggregate.getAggCallList());
        }
        if (rows instanceof Project project && project.getProjects().stream().allMatch(RowExpressions::isMovable)) {
            List<RexNode> below = singleRow(project.getInput());
            return below == null
                    ? null
                    : project.getProjects().stream()
                            .map(expression -> QueryLimits.checkExpansion(
                                    RowExpressions.substitute(builder, expression, below::get)))
                            .map(outer::localize)
                            .toList();
        }
        return null;
    }

    private RexNode in(List<RexNode> operands, RelNode rows) {
        RexNode equal = rowEquals(operands, rows);
        RexNode found = outer.exists(PlanNodes.filter(rows, List.of(equal)));
        if (!equal.getType().isNullable()) {
            return found;
        }
        return threeValued(
                found,
                operands.size() == 1
                        ? meetsNull(operands.getFirst(), outer.aggregate(rows, counts(rows)))
                        : outer.exists(whereNull(rows, equal)));
    }

    private RexNode some(RexNode operand, SqlKind comparison, RelNode rows) {
        if (comparison == SqlKind.EQUALS) {
            return in(List.of(operand), rows);
        }
        List<RexNode> values = outer.aggregate(
                rows,
                PlanNodes.concat(
                        counts(rows),
                        List.of(
                                PlanNodes.call(SqlStdOperatorTable.MIN, rows, 0),
                                PlanNodes.call(SqlStdOperatorTable.MAX, rows, 0))));
        // An order or an inequality that holds for any value holds for the least or for the greatest.
        SqlOperator operator = RexUtil.op(comparison);
        RexNode found = builder.makeCall(
                SqlStdOperatorTable.OR,
                builder.makeCall(operator, operand, values.get(2)),
                builder.makeCall(operator, operand, values.get(3)));
        return threeValued(found, meetsNull(operand, values));
    }

    private static List<AggregateCall> counts(RelNode rows) {
        return List.of(
                PlanNodes.call(SqlStdOperatorTable.COUNT, rows), PlanNodes.call(SqlStdOperatorTable.COUNT, rows, 0));
    }

    private RexNode meetsNull(RexNode operand, List<RexNode> counts) {
        RexNode all = counts.get(0);
        RexNode anyRow =
                builder.makeCall(SqlStdOperatorTable.GREATER_THAN, all, builder.makeZeroLiteral(all.getType()));
        return builder.makeCall(
                SqlStdOperatorTable.OR,
                builder.makeCall(
                        SqlStdOperatorTable.AND, builder.makeCall(SqlStdOperatorTable.IS_NULL, operand), anyRow),
                builder.makeCall(SqlStdOperatorTable.LESS_THAN, counts.get(1), all));
    }

    private RexNode threeValued(RexNode found, RexNode unknown) {
        RelDataType type = builder.getTypeFactory().createTypeWithNullability(found.getType(), true);
        return builder.makeCall(
                type,
                SqlStdOperatorTable.CASE,
                List.of(
                        found,
                        builder.makeLiteral(true),
                        unknown,
                        builder.makeNullLiteral(type),
                        builder.makeLiteral(false)));
    }

    /** A condition inside the subquery: its row equals the operands of the outer row. */
    private RexNode rowEquals(List<RexNode> operands, RelNode rows) {
        RexNode row = outer.row();
        List<RexNode> equalities = new ArrayList<>();
        for (int position = 0; position < operands.size(); position++) {
            RexNode left = RowExpressions.substitute(
                    builder, operands.get(position), column -> builder.makeFieldAccess(row, column));
            equalities.add(builder.makeCall(SqlStdOperatorTable.EQUALS, left, PlanNodes.column(rows, position)));
        }
        return RexUtil.composeConjunction(builder, equalities);
    }
}
