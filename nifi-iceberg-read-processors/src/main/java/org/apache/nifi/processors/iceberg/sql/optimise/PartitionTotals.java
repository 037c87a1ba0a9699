package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Ordering;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/**
 * Computes aggregates over whole partitions of a scan by grouping a second scan and joining it to the first. No row is then
 * sorted or held.
 */
final class PartitionTotals {
    private static final Set<SqlKind> ORDER_FREE =
            EnumSet.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG, SqlKind.MIN, SqlKind.MAX);

    private final RelNode input;
    private final RexBuilder builder;
    private final Map<RexNode, RexNode> results = new IdentityHashMap<>();
    private RelNode plan;

    private PartitionTotals(RelNode input) {
        this.input = input;
        this.builder = PlanNodes.builder(input);
        this.plan = input;
    }

    static RelNode apply(RelNode node) {
        RelNode copied = PlanNodes.mapInputs(node, PartitionTotals::apply);
        if (!(copied instanceof Project project
                && project.containsOver()
                && PlanNodes.isRepeatableScan(project.getInput()))) {
            return copied;
        }
        List<RexOver> windows = RowExpressions.windows(project.getProjects());
        if (!windows.stream().allMatch(PartitionTotals::isTotal)) {
            return copied;
        }
        PartitionTotals totals = new PartitionTotals(project.getInput());
        windows.stream()
                .collect(Collectors.groupingBy(
                        over -> over.getWindow().partitionKeys, LinkedHashMap::new, Collectors.toList()))
                .forEach(totals::join);
        return PlanNodes.project(
                totals.plan,
                project.getProjects().stream()
                        .map(root -> RowExpressions.rewrite(totals.builder, root, totals.results::get))
                        .toList());
    }

    private static boolean isTotal(RexOver over) {
        RexWindow window = over.getWindow();
        return ORDER_FREE.contains(over.getAggOperator().getKind())
                && window.partitionKeys.stream().allMatch(key -> Ordering.exists(SqlTypes.toIceberg(key.getType())))
                && window.orderKeys.isEmpty()
                && window.getLowerBound().isUnboundedPreceding()
                && (window.getUpperBound().isUnboundedFollowing()
                        || (!window.isRows() && window.getUpperBound().isCurrentRow()))
                && window.getExclude() == RexWindowExclusion.EXCLUDE_NO_OTHER
                && RowExpressions.parts(over).stream().allMatch(RowExpressions::isMovable);
    }

    private void join(List<RexNode> keys, List<RexOver> functions) {
        List<RexNode> columns = new ArrayList<>(keys);
        functions.forEach(over -> columns.addAll(over.getOperands()));
        RelNode rows = ColumnPruning.apply(
                PlanNodes.project(input, columns),
                ImmutableBitSet.range(columns.size()).asList(),
                true);
        List<AggregateCall> calls = new ArrayList<>();
        int next = keys.size();
        for (RexOver over : functions) {
            Integer[] arguments = IntStream.range(
                            next, next + over.getOperands().size())
                    .boxed()
                    .toArray(Integer[]::new);
            calls.add(PlanNodes.call(over.getAggOperator(), rows, arguments).withDistinct(over.isDistinct()));
            next += arguments.length;
        }
        RelNode groups = PlanNodes.aggregate(rows, ImmutableBitSet.range(keys.size()), calls);
        int width = PlanNodes.width(plan);
        List<RexNode> added =
                RowExpressions.shift(builder, PlanNodes.columns(groups, 0, PlanNodes.width(groups)), width);
        plan = PlanNodes.join(
                plan,
                groups,
                JoinRelType.INNER,
                IntStream.range(0, keys.size())
                        .mapToObj(key -> builder.makeCall(
                                SqlStdOperatorTable.IS_NOT_DISTINCT_FROM, keys.get(key), added.get(key)))
                        .toList());
        for (int function = 0; function < functions.size(); function++) {
            RexOver over = functions.get(function);
            results.put(over, Casts.inPlan(builder, over.getType(), added.get(keys.size() + function)));
        }
    }
}
