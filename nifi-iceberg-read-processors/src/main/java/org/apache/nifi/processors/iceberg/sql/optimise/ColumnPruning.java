package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.mapping.Mappings;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.plan.Correlation;
import org.apache.nifi.processors.iceberg.sql.plan.IcebergScan;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;

/** Makes each node give only the columns, and the fields of structs, that the nodes above it read. */
final class ColumnPruning {
    private final RexBuilder builder;
    private final boolean intoScans;

    /** @param columns what each column of the plan was in the node that it replaces */
    private record Pruned(RelNode plan, List<ColumnPath> columns) {}

    private ColumnPruning(RexBuilder builder, boolean intoScans) {
        this.builder = builder;
        this.intoScans = intoScans;
    }

    /** @param columns ascending */
    static RelNode apply(RelNode plan, List<Integer> columns, boolean intoScans) {
        return new ColumnPruning(PlanNodes.builder(plan), intoScans)
                .prune(plan, columns.stream().map(ColumnPath::of).toList())
                .plan;
    }

    private RelNode whole(RelNode node) {
        return prune(node, ColumnPath.all(PlanNodes.width(node))).plan;
    }

    /** A plan whose columns are exactly the needed paths, in their natural order. */
    private Pruned prune(RelNode node, Collection<ColumnPath> paths) {
        List<ColumnPath> needed = List.copyOf(new TreeSet<>(paths));
        Pruned pruned =
                switch (node) {
                    case IcebergScan scan when intoScans -> new Pruned(scan.select(needed), needed);
                    case CommonSubplans.Use use -> {
                        List<Integer> columns = needed.stream()
                                .map(ColumnPath::column)
                                .distinct()
                                .toList();
                        yield new Pruned(
                                use.select(columns),
                                columns.stream().map(ColumnPath::of).toList());
                    }
                    case Project project -> project(project, needed);
                    case Filter filter -> {
                        Pruned input = prune(filter.getInput(), withReadBy(filter, needed));
                        yield new Pruned(
                                PlanNodes.filter(
                                        input.plan,
                                        List.of(ColumnPath.onto(builder, filter.getCondition(), input.columns))),
                                input.columns);
                    }
                    case Join join -> join(join, needed);
                    case Correlate correlate -> correlate(correlate, needed);
                    case Aggregate aggregate -> aggregate(aggregate, needed);
                    case Sort sort -> sort(sort, needed);
                    case Union union
                    when union.all ->
                        new Pruned(PlanNodes.mapInputs(union, input -> prune(input, needed).plan), needed);
                    default ->
                        new Pruned(PlanNodes.mapInputs(node, this::whole), ColumnPath.all(PlanNodes.width(node)));
                };
        List<RexNode> selected = needed.stream()
                .map(path -> ColumnPath.onto(builder, path.in(builder, node.getRowType()), pruned.columns))
                .toList();
        return new Pruned(PlanNodes.project(pruned.plan, selected), needed);
    }

    private static List<ColumnPath> withReadBy(RelNode node, List<ColumnPath> needed) {
        return PlanNodes.concat(needed, List.copyOf(ColumnPath.readBy(PlanNodes.expressions(node))));
    }

    private Pruned project(Project project, List<ColumnPath> needed) {
        List<RexNode> expressions = needed.stream()
                .map(path -> path.from(builder, project.getProjects().get(path.column())))
                .toList();
        Pruned input = prune(project.getInput(), ColumnPath.readBy(expressions));
        return new Pruned(
                PlanNodes.project(
                        input.plan,
                        expressions.stream()
                                .map(expression -> ColumnPath.onto(builder, expression, input.columns))
                                .toList()),
                needed);
    }

    private Pruned join(Join join, List<ColumnPath> needed) {
        List<ColumnPath> read = withReadBy(join, needed);
        Pruned left = left(join, read);
        Pruned right = right(join, read);
        List<ColumnPath> both = PlanNodes.concat(left.columns, right.columns);
        RelNode plan = PlanNodes.copy(
                join, List.of(left.plan, right.plan), condition -> ColumnPath.onto(builder, condition, both));
        return new Pruned(plan, join.getJoinType().projectsRight() ? both : left.columns);
    }

    private Pruned correlate(Correlate correlate, List<ColumnPath> needed) {
        CorrelationId variable = correlate.getCorrelationId();
        Pruned right = right(correlate, needed);
        List<ColumnPath> read = Correlation.columns(right.plan, Set.of(variable)).asList().stream()
                .map(ColumnPath::of)
                .toList();
        Pruned left = left(correlate, PlanNodes.concat(needed, read));
        RelNode plan = PlanNodes.correlate(
                left.plan,
                right.plan,
                variable,
                correlate.getJoinType(),
                column -> left.columns.indexOf(ColumnPath.of(column)));
        return new Pruned(plan, PlanNodes.concat(left.columns, right.columns));
    }

    private Pruned left(BiRel node, List<ColumnPath> needed) {
        int leftWidth = PlanNodes.width(node.getLeft());
        return prune(
                node.getLeft(),
                needed.stream().filter(path -> path.column() < leftWidth).toList());
    }

    private Pruned right(BiRel node, List<ColumnPath> needed) {
        int leftWidth = PlanNodes.width(node.getLeft());
        Pruned right = prune(
                node.getRight(),
                needed.stream()
                        .filter(path -> path.column() >= leftWidth)
                        .map(path -> path.shift(-leftWidth))
                        .toList());
        return new Pruned(
                right.plan,
                right.columns.stream().map(path -> path.shift(leftWidth)).toList());
    }

    private Pruned aggregate(Aggregate aggregate, List<ColumnPath> needed) {
        int keyCount = aggregate.getGroupCount();
        List<ColumnPath> columns = new ArrayList<>(ColumnPath.all(keyCount));
        List<AggregateCall> calls = new ArrayList<>();
        for (int column = keyCount; column < PlanNodes.width(aggregate); column++) {
            int position = column;
            if (needed.stream().anyMatch(path -> path.column() == position)) {
                columns.add(ColumnPath.of(column));
                calls.add(aggregate.getAggCallList().get(column - keyCount));
            }
        }
        Set<Integer> read = RelOptUtil.getAllFields2(aggregate.getGroupSet(), calls);
        Pruned input =
                prune(aggregate.getInput(), read.stream().map(ColumnPath::of).toList());
        Mappings.TargetMapping positions = positions(aggregate.getInput(), input);
        List<ImmutableBitSet> sets = aggregate.getGroupSets().stream()
                .map(set -> set.permute(positions))
                .toList();
        return new Pruned(
                PlanNodes.aggregate(
                        input.plan,
                        aggregate.getGroupSet().permute(positions),
                        sets,
                        calls.stream().map(call -> call.transform(positions)).toList()),
                columns);
    }

    private Pruned sort(Sort sort, List<ColumnPath> needed) {
        List<ColumnPath> keys =
                sort.getCollation().getKeys().stream().map(ColumnPath::of).toList();
        Pruned input = prune(sort.getInput(), PlanNodes.concat(needed, keys));
        RelCollation collation = RelCollations.permute(sort.getCollation(), positions(sort.getInput(), input));
        return new Pruned(LogicalSort.create(input.plan, collation, sort.offset, sort.fetch), input.columns);
    }

    private static Mappings.TargetMapping positions(RelNode original, Pruned pruned) {
        Map<Integer, Integer> positions = new HashMap<>();
        for (int position = 0; position < pruned.columns.size(); position++) {
            ColumnPath path = pruned.columns.get(position);
            if (path.positions().size() == 1) {
                positions.put(path.column(), position);
            }
        }
        return Mappings.target(positions, PlanNodes.width(original), pruned.columns.size());
    }
}
