package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.Correlation;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.jspecify.annotations.Nullable;

/**
 * A correlated plan as an uncorrelated one and a filter on top of it.
 *
 * @param plan has the columns of the original, and then those that only the conditions need
 * @param conditions over the plan's columns and the outer row
 */
record Decorrelated(RelNode plan, List<RexNode> conditions, Set<CorrelationId> variables) {

    /** Null if the outer row is read where no condition can be pulled up from, such as below a LIMIT. */
    static @Nullable Decorrelated of(RelNode plan, Set<CorrelationId> variables) {
        if (Correlation.columns(plan, variables).isEmpty()) {
            return new Decorrelated(plan, List.of(), variables);
        }
        Decorrelated first = of(plan.getInput(0), variables);
        if (first == null || !PlanNodes.expressions(plan).stream().allMatch(RowExpressions::isMovable)) {
            return null;
        }
        return switch (plan) {
            case Filter filter -> first.filter(Conditions.conjuncts(PlanNodes.builder(plan), filter.getCondition()));
            case Project project -> first.project(project.getProjects());
            case Join join -> first.join(join);
            case Aggregate aggregate
            when aggregate.getGroupCount() > 0 && Aggregate.isSimple(aggregate) ->
                first.aggregate(
                        aggregate.getGroupSet(), aggregate.getAggCallList(), PlanNodes.width(aggregate.getInput()));
            default -> null;
        };
    }

    /** The conditions for a join whose left input is the outer side. */
    List<RexNode> joinConditions(IntUnaryOperator outerPositions, int outerWidth) {
        return conditions.stream()
                .map(condition ->
                        Correlation.inJoin(PlanNodes.builder(plan), condition, variables, outerPositions, outerWidth))
                .toList();
    }

    private Decorrelated filter(List<RexNode> conjuncts) {
        List<RexNode> local = new ArrayList<>();
        List<RexNode> pulled = new ArrayList<>(conditions);
        conjuncts.forEach(conjunct -> (Correlation.reads(conjunct, variables) ? pulled : local).add(conjunct));
        return new Decorrelated(PlanNodes.filter(plan, local), pulled, variables);
    }

    private @Nullable Decorrelated project(List<RexNode> expressions) {
        if (expressions.stream().anyMatch(expression -> Correlation.reads(expression, variables))) {
            return null;
        }
        ImmutableBitSet needed = ImmutableBitSet.union(
                conditions.stream().map(RowExpressions::columns).toList());
        List<RexNode> all = new ArrayList<>(expressions);
        needed.forEach(position -> all.add(PlanNodes.column(plan, position)));
        List<RexNode> moved = conditions.stream()
                .map(condition -> RowExpressions.renumber(
                        PlanNodes.builder(plan), condition, position -> expressions.size() + needed.indexOf(position)))
                .toList();
        return new Decorrelated(PlanNodes.project(plan, all), moved, variables);
    }

    private @Nullable Decorrelated join(Join join) {
        Decorrelated right = of(join.getRight(), variables);
        JoinRelType type = join.getJoinType();
        boolean onlyLeftIsCorrelated =
                right != null && right.conditions.isEmpty() && !Correlation.reads(join.getCondition(), variables);
        if (right == null || (type != JoinRelType.INNER && (type.generatesNullsOnLeft() || !onlyLeftIsCorrelated))) {
            return null;
        }
        RexBuilder builder = PlanNodes.builder(plan);
        int leftWidth = PlanNodes.width(join.getLeft());
        int added = PlanNodes.width(plan) - leftWidth;
        IntUnaryOperator positions = position -> position < leftWidth ? position : position + added;
        List<RexNode> on =
                Conditions.conjuncts(builder, RowExpressions.renumber(builder, join.getCondition(), positions));
        Decorrelated joined = type == JoinRelType.INNER
                ? new Decorrelated(
                                PlanNodes.join(plan, right.plan, type, List.of()),
                                PlanNodes.concat(
                                        conditions,
                                        RowExpressions.shift(builder, right.conditions, PlanNodes.width(plan))),
                                variables)
                        .filter(on)
                : new Decorrelated(PlanNodes.join(plan, right.plan, type, on), conditions, variables);
        return joined.project(IntStream.range(0, PlanNodes.width(join))
                .mapToObj(position -> PlanNodes.column(joined.plan, positions.applyAsInt(position)))
                .toList());
    }

    /**
     * Groups by the inner side of each correlated equality as well. An outer row that finds no group gets no row, even if
     * there are no keys. Null if a condition ties the two sides in any other way.
     */
    @Nullable
    Decorrelated aggregate(ImmutableBitSet keys, List<AggregateCall> calls, int inputWidth) {
        List<RexNode> innerKeys = new ArrayList<>();
        List<RexNode> above = new ArrayList<>();
        for (RexNode condition : conditions) {
            if (RowExpressions.columns(condition).isEmpty()) {
                above.add(condition);
                continue;
            }
            int side = innerSide(condition);
            if (side < 0) {
                return null;
            }
            RexCall equality = (RexCall) condition;
            RexNode key = equality.getOperands().get(side);
            RexNode grouped = new RexInputRef(keys.cardinality() + innerKeys.size(), key.getType());
            innerKeys.add(key);
            above.add(equality.clone(
                    equality.getType(), List.of(equality.getOperands().get(1 - side), grouped)));
        }
        RelNode keyed = PlanNodes.project(plan, PlanNodes.concat(PlanNodes.columns(plan, 0, inputWidth), innerKeys));
        ImmutableBitSet allKeys = keys.union(ImmutableBitSet.range(inputWidth, inputWidth + innerKeys.size()));
        RelNode grouped = PlanNodes.aggregate(keyed, allKeys, calls);
        List<RexNode> original = PlanNodes.concat(
                PlanNodes.columns(grouped, 0, keys.cardinality()),
                PlanNodes.columns(grouped, allKeys.cardinality(), PlanNodes.width(grouped)));
        return new Decorrelated(grouped, above, variables).project(original);
    }

    private int innerSide(RexNode condition) {
        if (condition.isA(SqlKind.EQUALS) || condition.isA(SqlKind.IS_NOT_DISTINCT_FROM)) {
            List<RexNode> sides = ((RexCall) condition).getOperands();
            for (int side = 0; side < 2; side++) {
                if (!Correlation.reads(sides.get(side), variables)
                        && RowExpressions.columns(sides.get(1 - side)).isEmpty()) {
                    return side;
                }
            }
        }
        return -1;
    }
}
