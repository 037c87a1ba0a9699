package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.ScanStatistics;
import org.apache.nifi.processors.iceberg.sql.plan.Selectivity;

/** Estimates how many rows a plan gives, from the statistics of its scans and the shapes of its other conditions. */
final class RowEstimator {

    private static final double ROWS_PER_GROUP = 4;

    private final Map<RelNode, Double> known = new IdentityHashMap<>();

    private final ScanStatistics statistics;

    private final UnaryOperator<RelNode> ordered;

    /** @param ordered gives a shared subplan with its conditions pushed down and its joins in order */
    RowEstimator(ScanStatistics statistics, UnaryOperator<RelNode> ordered) {
        Map<RelNode, RelNode> done = new IdentityHashMap<>();
        this.ordered = subplan -> {
            if (!done.containsKey(subplan)) {
                done.put(subplan, ordered.apply(subplan));
            }
            return Objects.requireNonNull(done.get(subplan));
        };
        this.statistics = statistics;
    }

    double rows(RelNode node) {
        Double rows = known.get(node);
        if (rows == null) {
            rows = Math.max(1, compute(node));
            known.put(node, rows);
        }
        return rows;
    }

    /** Records an estimate that was made with more knowledge than the node shows. */
    void assume(RelNode node, double rows) {
        known.put(node, Math.max(1, rows));
    }

    private double compute(RelNode node) {
        return switch (node) {
            case IcebergScan scan -> statistics.rows(scan);
            case CommonSubplans.Use use -> rows(ordered.apply(use.plan()));
            case Values values -> values.getTuples().size();
            case Filter filter -> rows(filter.getInput()) * Selectivity.of(filter.getCondition());
            case Aggregate aggregate -> Math.min(rows(aggregate.getInput()) / ROWS_PER_GROUP, mostGroups(aggregate));
            case Sort sort
            when sort.fetch instanceof RexLiteral fetch ->
                Math.min(rows(sort.getInput()), Objects.requireNonNull(fetch.getValueAs(Double.class)));
            case Join join when join.getJoinType() == JoinRelType.SEMI -> rows(join.getLeft()) * matchedShare(join);
            case Join join
            when join.getJoinType() == JoinRelType.ANTI ->
                rows(join.getLeft()) / (join.analyzeCondition().leftKeys.isEmpty() ? 1 : 2);
            case Join join -> Math.max(rows(join.getLeft()), rows(join.getRight()));
            default -> node.getInputs().stream().mapToDouble(this::rows).sum();
        };
    }

    private double mostGroups(Aggregate aggregate) {
        RelNode input = aggregate.getInput();
        return aggregate.getGroupSet().asList().stream()
                .mapToDouble(key -> distinctValues(input, PlanNodes.column(input, key)))
                .reduce(1, (left, right) -> left * right);
    }

    private double matchedShare(Join join) {
        double keys = join.analyzeCondition().leftKeys.stream()
                .mapToDouble(key -> distinctValues(join.getLeft(), PlanNodes.column(join.getLeft(), key)))
                .max()
                .orElse(1);
        return Math.min(1, rows(join.getRight()) / keys);
    }

    /** An upper bound on the values that an expression has before any filter, by the column that it is from. */
    double distinctValues(RelNode node, RexNode expression) {
        int column = RowExpressions.columns(expression).nextSetBit(0);
        if (node instanceof IcebergScan scan) {
            return Math.max(
                    1,
                    RowExpressions.columns(expression).cardinality() == 1
                            ? statistics.distinctValues(scan, scan.columns().get(column))
                            : scan.source().rows());
        }
        return switch (node) {
            case Project project
            when column >= 0 ->
                distinctValues(project.getInput(), project.getProjects().get(column));
            case Filter filter -> distinctValues(filter.getInput(), expression);
            case CommonSubplans.Use use -> distinctValues(ordered.apply(use.plan()), expression);
            case Aggregate aggregate
            when column >= 0 && column < aggregate.getGroupCount() ->
                distinctValues(
                        aggregate.getInput(),
                        PlanNodes.column(
                                aggregate.getInput(), aggregate.getGroupSet().nth(column)));
            case Join join
            when column >= PlanNodes.width(join.getLeft()) ->
                distinctValues(
                        join.getRight(), PlanNodes.column(join.getRight(), column - PlanNodes.width(join.getLeft())));
            case Join join when column >= 0 -> distinctValues(join.getLeft(), PlanNodes.column(join.getLeft(), column));
            default -> rows(node);
        };
    }
}
