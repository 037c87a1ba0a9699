package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.operator.PlanExecutor;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.ScanStatistics;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Moves each condition as far down as it keeps its meaning, and orders the joins that it passes on the way back up. */
final class PredicatePushdown {

    private final RexBuilder builder;
    private final boolean intoScans;
    private final Cancellation cancellation;
    private final RowEstimator estimates;

    /** Whether the plan that is being made is only looked at. */
    private boolean estimating;

    private PredicatePushdown(
            RexBuilder builder, boolean intoScans, ScanStatistics statistics, Cancellation cancellation) {
        this.estimates = new RowEstimator(statistics, this::forEstimates);
        this.cancellation = cancellation;
        this.builder = builder;
        this.intoScans = intoScans;
    }

    static RelNode apply(
            RelNode plan,
            List<RexNode> conditions,
            boolean intoScans,
            ScanStatistics statistics,
            Cancellation cancellation) {
        return new PredicatePushdown(PlanNodes.builder(plan), intoScans, statistics, cancellation)
                .push(plan, conditions);
    }

    private RelNode forEstimates(RelNode subplan) {
        boolean before = estimating;
        estimating = true;
        RelNode ordered = push(subplan, List.of());
        estimating = before;
        return ordered;
    }

    /** The rows of the node for which all conditions are TRUE. Conditions from further in stay first, as they may be guards. */
    private RelNode push(RelNode node, List<RexNode> conditions) {
        cancellation.check();
        return switch (node) {
            case Filter filter -> filter(filter, conditions);
            case CommonSubplans.Use use -> {
                if (!estimating) {
                    use.wantsOnly(sameForEachOuterRow(conditions).passed);
                }
                yield PlanNodes.filter(use, conditions);
            }
            case Project project
            when project.getProjects().stream().allMatch(RowExpressions::isMovable) -> project(project, conditions);
            case Project project when project.containsOver() -> windows(project, conditions);
            case Join join
            when AsOfJoin.is(join) -> {
                Partition onLeft = Partition.of(
                        conditions, part -> RowExpressions.readsOnly(part, 0, PlanNodes.width(join.getLeft())));
                yield PlanNodes.filter(
                        AsOfJoin.expand(join, push(join.getLeft(), onLeft.passed), push(join.getRight(), List.of())),
                        onLeft.rest);
            }
            case Join join when RowExpressions.isMovable(join.getCondition()) -> join(join, conditions);
            case Aggregate aggregate
            when aggregate.getGroupCount() > 0 && Aggregate.isSimple(aggregate) -> {
                Partition onKeys =
                        Partition.of(conditions, part -> RowExpressions.readsOnly(part, 0, aggregate.getGroupCount()));
                List<RexNode> below = onKeys.passed.stream()
                        .map(part -> RowExpressions.renumber(builder, part, aggregate.getGroupSet()::nth))
                        .toList();
                yield PlanNodes.filter(PlanNodes.mapInputs(node, input -> push(input, below)), onKeys.rest);
            }
            case SetOp operation -> PlanNodes.mapInputs(operation, input -> push(input, conditions));
            case Sort sort
            when !PlanNodes.hasLimit(sort) -> PlanNodes.mapInputs(sort, input -> push(input, conditions));
            case Correlate correlate -> {
                Partition onLeft = Partition.of(
                        conditions, part -> RowExpressions.readsOnly(part, 0, PlanNodes.width(correlate.getLeft())));
                List<RelNode> inputs =
                        List.of(push(correlate.getLeft(), onLeft.passed), push(correlate.getRight(), List.of()));
                yield PlanNodes.filter(PlanNodes.copy(correlate, inputs, UnaryOperator.identity()), onLeft.rest);
            }
            case IcebergScan scan
            when intoScans -> {
                Partition pushed = sameForEachOuterRow(conditions);
                yield PlanNodes.filter(scan.where(pushed.passed), pushed.rest);
            }
            default -> PlanNodes.filter(PlanNodes.mapInputs(node, input -> push(input, List.of())), conditions);
        };
    }

    /** Behind a correlated condition, which stays above rows that are read once, may stand one that it guards. */
    private static Partition sameForEachOuterRow(List<RexNode> conditions) {
        int guard = (int) conditions.stream()
                .takeWhile(part -> !RowExpressions.isCorrelated(part))
                .count();
        return Partition.of(
                conditions,
                part -> !RowExpressions.isCorrelated(part)
                        && (Conditions.cannotFail(part) || conditions.indexOf(part) < guard));
    }

    private RelNode filter(Filter filter, List<RexNode> conditions) {
        Partition own = Partition.of(Conditions.conjuncts(builder, filter.getCondition()), RowExpressions::isMovable);
        return PlanNodes.filter(push(filter.getInput(), PlanNodes.concat(own.passed, conditions)), own.rest);
    }

    private RelNode project(Project project, List<RexNode> conditions) {
        List<RexNode> below = new ArrayList<>();
        List<RexNode> above = new ArrayList<>();
        for (RexNode condition : conditions) {
            RexNode expanded = RowExpressions.substitute(builder, condition, project.getProjects()::get);
            if (above.isEmpty()
                    && RowExpressions.size(expanded)
                            <= Math.max(QueryLimits.EXPANSION, RowExpressions.size(condition))) {
                below.addAll(Conditions.conjuncts(builder, expanded));
            } else {
                above.add(condition);
            }
        }
        return PlanNodes.filter(PlanNodes.project(push(project.getInput(), below), project.getProjects()), above);
    }

    /** A condition on the columns that every window is partitioned by removes whole partitions. */
    private RelNode windows(Project project, List<RexNode> conditions) {
        List<RexOver> windows = RowExpressions.windows(project.getProjects());
        IntPredicate isKey = column -> {
            RexNode value = project.getProjects().get(column);
            return RowExpressions.isMovable(value)
                    && windows.stream()
                            .allMatch(over -> over.getWindow().partitionKeys.contains(value));
        };
        // Behind a condition that stays may stand one that it guards.
        Predicate<RexNode> onKeys =
                part -> RowExpressions.columns(part).asList().stream().allMatch(isKey::test);
        int guard = (int) conditions.stream().takeWhile(onKeys).count();
        Partition moved = Partition.of(
                conditions,
                part -> onKeys.test(part) && (Conditions.cannotFail(part) || conditions.indexOf(part) < guard));
        List<RexNode> below = moved.passed.stream()
                .map(part -> RowExpressions.substitute(builder, part, project.getProjects()::get))
                .toList();
        return PlanNodes.filter(PlanNodes.mapInputs(project, input -> push(input, below)), moved.rest);
    }

    private RelNode join(Join join, List<RexNode> conditions) {
        int leftWidth = PlanNodes.width(join.getLeft());
        JoinRelType type = join.getJoinType();
        if (type.generatesNullsOnLeft() && rejectsNulls(conditions, 0, leftWidth)) {
            type = type.cancelNullsOnLeft();
        }
        if (type.generatesNullsOnRight() && rejectsNulls(conditions, leftWidth, PlanNodes.width(join))) {
            type = type.cancelNullsOnRight();
        }
        List<RexNode> on = Conditions.conjuncts(builder, join.getCondition());
        return switch (type) {
            case INNER -> {
                JoinGraph graph = new JoinGraph(PlanNodes.join(join.getLeft(), join.getRight(), type, on), conditions);
                yield JoinOrder.apply(graph, filteredInputs(graph), estimates, cancellation);
            }
            case RIGHT -> push(mirror(join, on), conditions);
            case FULL ->
                PlanNodes.filter(
                        buildOnSmaller(push(join.getLeft(), List.of()), push(join.getRight(), List.of()), type, on),
                        conditions);
            default -> leftJoin(join, type, on, conditions);
        };
    }

    private static boolean rejectsNulls(List<RexNode> conditions, int from, int to) {
        return conditions.stream().anyMatch(condition -> Strong.isNotTrue(condition, ImmutableBitSet.range(from, to)));
    }

    private List<RelNode> filteredInputs(JoinGraph graph) {
        List<RelNode> inputs = new ArrayList<>();
        for (RelNode input : graph.inputs()) {
            inputs.add(push(input, graph.conditionsOn(inputs.size())));
        }
        return inputs;
    }

    /** A right join as a left join with the same columns. */
    private RelNode mirror(Join join, List<RexNode> on) {
        int leftWidth = PlanNodes.width(join.getLeft());
        int rightWidth = PlanNodes.width(join.getRight());
        IntUnaryOperator positions = column -> column < leftWidth ? column + rightWidth : column - leftWidth;
        RelNode mirrored = PlanNodes.join(
                join.getRight(),
                join.getLeft(),
                JoinRelType.LEFT,
                on.stream()
                        .map(part -> RowExpressions.renumber(builder, part, positions))
                        .toList());
        return PlanNodes.project(
                mirrored,
                PlanNodes.concat(
                        PlanNodes.columns(mirrored, rightWidth, rightWidth + leftWidth),
                        PlanNodes.columns(mirrored, 0, rightWidth)));
    }

    /** A left outer join, a semi-join or an anti-join. */
    private RelNode leftJoin(Join join, JoinRelType type, List<RexNode> on, List<RexNode> conditions) {
        int leftWidth = PlanNodes.width(join.getLeft());
        Partition onLeft = Partition.of(conditions, part -> RowExpressions.readsOnly(part, 0, leftWidth));
        Partition onRight = Partition.of(on, part -> RowExpressions.readsOnly(part, leftWidth, Integer.MAX_VALUE));
        List<RexNode> forRight = new ArrayList<>(onRight.passed);
        for (RexNode equality :
                onRight.rest.stream().filter(part -> part.isA(SqlKind.EQUALS)).toList()) {
            List<RexNode> sides = RowExpressions.parts(equality);
            for (RexNode condition : onLeft.passed) {
                Stream.of(
                                Conditions.transfer(builder, condition, sides.getFirst(), sides.getLast()),
                                Conditions.transfer(builder, condition, sides.getLast(), sides.getFirst()))
                        .filter(moved -> moved != null && RowExpressions.readsOnly(moved, leftWidth, Integer.MAX_VALUE))
                        .forEach(forRight::add);
            }
        }
        RelNode right = push(join.getRight(), RowExpressions.shift(builder, forRight, -leftWidth));
        RelNode joined = type == JoinRelType.SEMI
                ? semiJoin(new JoinGraph(join.getLeft(), onLeft.passed), right, onRight.rest, leftWidth)
                : buildOnSmaller(push(join.getLeft(), onLeft.passed), right, type, onRight.rest);
        return PlanNodes.filter(joined, onLeft.rest);
    }

    /** A semi-join with few rows is a filter worth applying before the joins of its left side. */
    private RelNode semiJoin(JoinGraph left, RelNode right, List<RexNode> on, int leftWidth) {
        List<RelNode> inputs = filteredInputs(left);
        ImmutableBitSet read = ImmutableBitSet.union(
                        on.stream().map(RowExpressions::columns).toList())
                .get(0, leftWidth);
        for (int input = 0; input < inputs.size(); input++) {
            RelNode target = inputs.get(input);
            int start = left.start(input);
            int width = PlanNodes.width(target);
            if (ImmutableBitSet.range(start, start + width).contains(read)
                    && estimates.rows(right) < estimates.rows(target)
                    && on.stream().allMatch(Conditions::cannotFail)) {
                IntUnaryOperator positions = column -> column < leftWidth ? column - start : column - leftWidth + width;
                inputs.set(
                        input,
                        PlanNodes.join(
                                target,
                                right,
                                JoinRelType.SEMI,
                                on.stream()
                                        .map(part -> RowExpressions.renumber(builder, part, positions))
                                        .toList()));
                return JoinOrder.apply(left, inputs, estimates, cancellation);
            }
        }
        return buildOnSmaller(JoinOrder.apply(left, inputs, estimates, cancellation), right, JoinRelType.SEMI, on);
    }

    private RelNode buildOnSmaller(RelNode left, RelNode right, JoinRelType type, List<RexNode> on) {
        boolean buildLeft = estimates.rows(left) < estimates.rows(right);
        return PlanNodes.join(left, right, type, on, buildLeft ? List.of(PlanExecutor.BUILD_LEFT) : List.of());
    }

    private record Partition(List<RexNode> passed, List<RexNode> rest) {
        static Partition of(List<RexNode> conditions, Predicate<RexNode> test) {
            Partition partition = new Partition(new ArrayList<>(), new ArrayList<>());
            conditions.forEach(condition -> (test.test(condition) ? partition.passed : partition.rest).add(condition));
            return partition;
        }
    }
}
