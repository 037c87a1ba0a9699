package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.plan.OuterColumn;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/**
 * Turns subqueries and lateral joins into joins. What cannot become one stays a {@link Correlate}, which runs its right
 * side once for each row.
 */
final class SubqueryRemoval {
    /** How many subqueries deep the nodes are. */
    private final int level;

    /** A subquery in an outer join is asked for twice, which would double the work at each level. */
    private final Map<RelNode, RelNode> done = new IdentityHashMap<>();

    private final Cancellation cancellation;

    private SubqueryRemoval(int level, Cancellation cancellation) {
        this.level = level;
        this.cancellation = cancellation;
    }

    static RelNode apply(RelNode plan, Cancellation cancellation) {
        return new SubqueryRemoval(0, cancellation).remove(plan);
    }

    private RelNode inner(RelNode subquery) {
        cancellation.check();
        return done.computeIfAbsent(subquery, new SubqueryRemoval(level + 1, cancellation)::remove);
    }

    private RelNode remove(RelNode node) {
        if (node instanceof Correlate correlate) {
            return lateral(correlate);
        }
        if (PlanNodes.expressions(node).stream().noneMatch(RowExpressions::hasSubquery)) {
            return PlanNodes.mapInputs(node, this::remove);
        }
        RelNode first = remove(node.getInput(0));
        RelNode result =
                switch (node) {
                    case Filter filter -> filter(first, filter.getCondition());
                    case Join join
                    when join.getJoinType() == JoinRelType.INNER ->
                        filter(
                                PlanNodes.join(first, remove(join.getRight()), JoinRelType.INNER, List.of()),
                                join.getCondition());
                    case Join join -> outerJoin(join, first, remove(join.getRight()));
                    default -> {
                        SubqueryValues values = values(first, 0);
                        List<RexNode> expressions = PlanNodes.expressions(node).stream()
                                .map(values::replace)
                                .toList();
                        yield PlanNodes.project(values.plan(), expressions);
                    }
                };
        QueryLimits.checkPlan(result);
        return result;
    }

    private RelNode filter(RelNode input, RexNode condition) {
        Map<Boolean, List<RexNode>> conjuncts = RelOptUtil.conjunctions(condition).stream()
                .collect(Collectors.partitioningBy(RowExpressions::hasSubquery));
        SubqueryValues values = values(PlanNodes.filter(input, conjuncts.getOrDefault(false, List.of())), 0);
        List<RexNode> rest = new ArrayList<>();
        for (RexNode conjunct : conjuncts.getOrDefault(true, List.of())) {
            if (!values.tryFilter(conjunct)) {
                rest.add(conjunct);
            }
        }
        List<RexNode> replaced = rest.stream().map(values::replace).toList();
        return PlanNodes.keepFirst(PlanNodes.filter(values.plan(), replaced), PlanNodes.width(input));
    }

    /** Computes each subquery of the ON clause on the one side that it reads. */
    private RelNode outerJoin(Join join, RelNode left, RelNode right) {
        RexBuilder builder = PlanNodes.builder(join);
        int leftWidth = PlanNodes.width(left);
        int width = PlanNodes.width(join);
        SubqueryValues leftValues = values(left, 0);
        SubqueryValues rightValues = values(right, leftWidth);
        Map<RexNode, RexNode> onLeft = new IdentityHashMap<>();
        Map<RexNode, RexNode> onRight = new IdentityHashMap<>();
        RowExpressions.forEach(join.getCondition(), node -> {
            if (node instanceof RexSubQuery subquery) {
                RelNode rows = inner(subquery.rel);
                ImmutableBitSet read = RowExpressions.columns(subquery).union(OuterColumn.readBy(rows, level));
                if (read.length() <= leftWidth) {
                    onLeft.put(subquery, leftValues.replace(subquery));
                } else if (read.nextSetBit(0) >= leftWidth) {
                    onRight.put(
                            subquery,
                            rightValues.replace(
                                    RowExpressions.renumber(builder, subquery, column -> column - leftWidth)));
                } else {
                    throw IcebergReadException.unsupported(
                            "A subquery in the ON clause of an outer join can refer to only one side of the join");
                }
            }
        });
        int rightStart = PlanNodes.width(leftValues.plan());
        IntUnaryOperator positions = column -> column < leftWidth ? column : column - leftWidth + rightStart;
        RexNode condition = RowExpressions.rewrite(builder, join.getCondition(), node -> {
            RexNode fromRight = onRight.get(node);
            if (fromRight != null) {
                return RowExpressions.renumber(builder, fromRight, column -> column + rightStart);
            }
            return node instanceof RexInputRef ? RowExpressions.renumber(builder, node, positions) : onLeft.get(node);
        });
        RelNode joined = PlanNodes.join(leftValues.plan(), rightValues.plan(), join.getJoinType(), List.of(condition));
        return PlanNodes.project(
                joined,
                IntStream.range(0, width)
                        .mapToObj(column -> PlanNodes.column(joined, positions.applyAsInt(column)))
                        .toList());
    }

    private RelNode lateral(Correlate correlate) {
        RelNode left = remove(correlate.getLeft());
        RelNode right = remove(correlate.getRight());
        Decorrelated inner = Decorrelated.of(right, Set.of(correlate.getCorrelationId()));
        if (inner == null) {
            return PlanNodes.copy(correlate, List.of(left, right), UnaryOperator.identity());
        }
        List<RexNode> conditions = inner.joinConditions(IntUnaryOperator.identity(), PlanNodes.width(left));
        return PlanNodes.keepFirst(
                PlanNodes.join(left, inner.plan(), correlate.getJoinType(), conditions), PlanNodes.width(correlate));
    }

    /** @param offset where the input's columns start in the row that the subqueries read */
    private SubqueryValues values(RelNode input, int offset) {
        return new SubqueryValues(
                input,
                (subquery, row) -> OuterColumn.bind(
                        inner(subquery),
                        level,
                        column -> PlanNodes.builder(input).makeFieldAccess(row, column - offset)));
    }
}
