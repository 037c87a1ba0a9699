package org.apache.nifi.processors.iceberg.sql.optimise;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mappings;
import org.apache.nifi.processors.iceberg.sql.plan.Correlation;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;

/** The input of a filter or a projection, which gains a column for each aggregate that its subqueries need. */
final class SubqueryJoiner {
    private final RelNode original;
    private final RexBuilder builder;
    private final CorrelationId variable;
    private final Set<CorrelationId> variables;
    private RelNode plan;

    SubqueryJoiner(RelNode input) {
        original = input;
        plan = input;
        builder = PlanNodes.builder(input);
        variable = input.getCluster().createCorrel();
        variables = Set.of(variable);
    }

    RelNode plan() {
        return plan;
    }

    /** The current row, as a subquery reads it. */
    RexNode row() {
        return builder.makeCorrel(plan.getRowType(), variable);
    }

    /** An expression of a subquery that reads none of the subquery's own columns, as one over these rows. */
    RexNode localize(RexNode expression) {
        return Correlation.inJoin(builder, expression, variables, IntUnaryOperator.identity(), 0);
    }

    /** Keeps the rows for which the subquery has a row (SEMI) or none (ANTI). False if that needs more than a join. */
    boolean tryFilter(RelNode subquery, JoinRelType type) {
        Decorrelated inner = Decorrelated.of(subquery, variables);
        if (inner == null) {
            return false;
        }
        RelNode right = inner.conditions().isEmpty() ? firstRow(inner.plan()) : inner.plan();
        plan = PlanNodes.join(
                plan, right, type, inner.joinConditions(IntUnaryOperator.identity(), PlanNodes.width(plan)));
        return true;
    }

    RexNode exists(RelNode subquery) {
        boolean joinable =
                !Correlation.columns(subquery, variables).isEmpty() && Decorrelated.of(subquery, variables) != null;
        RelNode rows = joinable ? subquery : firstRow(subquery);
        RexNode count = aggregate(rows, List.of(PlanNodes.call(SqlStdOperatorTable.COUNT, rows)))
                .getFirst();
        return builder.makeCall(SqlStdOperatorTable.GREATER_THAN, count, builder.makeZeroLiteral(count.getType()));
    }

    /** The values of aggregates over the subquery, for each row. One that cannot be NULL must be 0 over no rows. */
    List<RexNode> aggregate(RelNode subquery, List<AggregateCall> calls) {
        int first = attach(subquery, calls);
        List<RexNode> values = new ArrayList<>();
        for (int index = 0; index < calls.size(); index++) {
            RexNode value = PlanNodes.column(plan, first + index);
            RelDataType type = calls.get(index).getType();
            if (!type.isNullable() && value.getType().isNullable()) {
                RexNode missing = builder.makeCall(SqlStdOperatorTable.IS_NULL, value);
                value = builder.makeCall(
                        type, SqlStdOperatorTable.CASE, List.of(missing, builder.makeZeroLiteral(type), value));
            }
            values.add(value);
        }
        return values;
    }

    /** Returns the position of the first aggregate. */
    private int attach(RelNode subquery, List<AggregateCall> calls) {
        int width = PlanNodes.width(plan);
        ImmutableBitSet read = Correlation.columns(subquery, variables);
        if (read.isEmpty()) {
            plan = PlanNodes.join(
                    plan, PlanNodes.aggregate(subquery, ImmutableBitSet.of(), calls), JoinRelType.INNER, List.of());
            return width;
        }
        Decorrelated inner = Decorrelated.of(subquery, variables);
        Decorrelated grouped =
                inner == null ? null : inner.aggregate(ImmutableBitSet.of(), calls, PlanNodes.width(subquery));
        if (grouped != null) {
            plan = PlanNodes.join(
                    plan, grouped.plan(), JoinRelType.LEFT, grouped.joinConditions(IntUnaryOperator.identity(), width));
            return width;
        }
        RelNode source = read.length() <= PlanNodes.width(original) ? original : plan;
        if (inner != null && isRepeatable(source)) {
            joinThroughDistinctValues(source, read, inner, calls);
            return width + read.cardinality();
        }
        RelNode right = PlanNodes.aggregate(subquery, ImmutableBitSet.of(), calls);
        CorrelationId own = plan.getCluster().createCorrel();
        right = Correlation.rebind(
                right, variables, builder.makeCorrel(plan.getRowType(), own), IntUnaryOperator.identity());
        plan = PlanNodes.correlate(plan, right, own, JoinRelType.INNER, IntUnaryOperator.identity());
        return width;
    }

    /** Computes the aggregates once for each distinct value of the outer columns that the subquery reads. */
    private void joinThroughDistinctValues(
            RelNode source, ImmutableBitSet read, Decorrelated inner, List<AggregateCall> calls) {
        int count = read.cardinality();
        RelNode values = PlanNodes.aggregate(source, read, List.of());
        RelNode pairs =
                PlanNodes.join(values, inner.plan(), JoinRelType.INNER, inner.joinConditions(read::indexOf, count));
        var shift =
                Mappings.target(position -> position + count, PlanNodes.width(inner.plan()), PlanNodes.width(pairs));
        RelNode grouped = PlanNodes.aggregate(
                pairs,
                ImmutableBitSet.range(count),
                calls.stream().map(call -> call.transform(shift)).toList());
        List<RexNode> same = new ArrayList<>();
        for (int key = 0; key < count; key++) {
            RexNode right = new RexInputRef(
                    PlanNodes.width(plan) + key, PlanNodes.column(grouped, key).getType());
            same.add(builder.makeCall(
                    SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, PlanNodes.column(plan, read.nth(key)), right));
        }
        plan = PlanNodes.join(plan, grouped, JoinRelType.LEFT, same);
    }

    /** Whether a second run gives the same values. Ties, the order of rows and sums of doubles may differ between runs. */
    private static boolean isRepeatable(RelNode node) {
        boolean stableAggregates = !(node instanceof Aggregate aggregate)
                || aggregate.getAggCallList().stream()
                        .allMatch(call -> switch (call.getAggregation().getKind()) {
                            case COUNT, MIN, MAX -> true;
                            case SUM, AVG -> SqlTypeUtil.isExactNumeric(call.getType());
                            default -> false;
                        });
        return stableAggregates
                && !PlanNodes.hasLimit(node)
                && PlanNodes.expressions(node).stream().allMatch(RowExpressions::isMovable)
                && node.getInputs().stream().allMatch(SubqueryJoiner::isRepeatable);
    }

    RelNode firstRow(RelNode input) {
        return LogicalSort.create(input, RelCollations.EMPTY, null, builder.makeExactLiteral(BigDecimal.ONE));
    }
}
