package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelDigest;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.SharedRows;
import org.apache.nifi.processors.iceberg.sql.plan.WorkTable;

/**
 * Finds the costly steps that a plan has more than once, as it has for each use of a WITH query. Each is optimised by itself, for
 * the rows and the columns that any of its uses wants, and then shared.
 */
final class CommonSubplans {
    private final Map<RelDigest, Integer> counts = new HashMap<>();
    private final Map<RelDigest, Subplan> subplans = new LinkedHashMap<>();
    /** Filters of which some use needs only a part. It could skip files or end early, so they are better off apart. */
    private final Set<RelDigest> apart;

    static final class Subplan {
        private final List<List<RexNode>> conditions = new ArrayList<>();
        private final SortedSet<Integer> columns = new TreeSet<>();
        private final int height;
        private final boolean streams;
        private RelNode plan;

        private Subplan(RelNode plan, int height) {
            this.streams = plan instanceof Filter;
            this.plan = plan;
            this.height = height;
        }

        /** What every use asks of each column, and then the whole of their conditions. */
        private List<RexNode> wanted() {
            RexBuilder builder = PlanNodes.builder(plan);
            int keys = plan instanceof Aggregate aggregate ? aggregate.getGroupCount() : PlanNodes.width(plan);
            RexNode any = RexUtil.composeDisjunction(
                    builder,
                    conditions.stream()
                            .map(use -> RexUtil.composeConjunction(builder, use))
                            .toList());
            return Stream.concat(
                            IntStream.range(0, keys)
                                    .mapToObj(column -> Conditions.implied(builder, any, column, column + 1)),
                            Stream.of(Conditions.implied(builder, any, 0, keys), anyOnKeys(builder, keys)))
                    .filter(condition -> !condition.isAlwaysTrue())
                    .distinct()
                    .toList();
        }

        /**
         * With the tests that may fail, such as those of a timestamp's date, which each use alone would also try before it aggregates. They
         * often choose the partitions.
         */
        private RexNode anyOnKeys(RexBuilder builder, int keys) {
            boolean triedFirst = !(plan instanceof Aggregate aggregate) || Aggregate.isSimple(aggregate);
            List<List<RexNode>> uses = conditions.stream()
                    .map(use -> use.stream()
                            .filter(part -> RowExpressions.readsOnly(part, 0, keys))
                            .toList())
                    .toList();
            return triedFirst && !uses.stream().flatMap(List::stream).allMatch(Conditions::cannotFail)
                    ? RexUtil.composeDisjunction(
                            builder,
                            uses.stream()
                                    .map(use -> RexUtil.composeConjunction(builder, use))
                                    .toList())
                    : builder.makeLiteral(true);
        }
    }

    /** Stands for a subplan until that is optimised. */
    static final class Use extends AbstractRelNode {
        private final Subplan subplan;
        private final List<Integer> columns;

        private Use(Subplan subplan, List<Integer> columns, RelDataType type) {
            super(subplan.plan.getCluster(), subplan.plan.getTraitSet());
            this.subplan = subplan;
            this.columns = columns;
            this.rowType = type;
        }

        /** As the query has it. */
        RelNode plan() {
            return subplan.plan;
        }

        /** Notes the conditions, which it leaves to the caller to test. */
        void wantsOnly(List<RexNode> conditions) {
            subplan.conditions.add(conditions);
        }

        Use select(List<Integer> wanted) {
            subplan.columns.addAll(wanted);
            return new Use(
                    subplan,
                    wanted,
                    getCluster()
                            .getTypeFactory()
                            .createStructType(wanted.stream()
                                    .map(getRowType().getFieldList()::get)
                                    .toList()));
        }
    }

    private CommonSubplans(Set<RelDigest> apart) {
        this.apart = apart;
    }

    /** The passes of the optimiser. */
    interface Passes {
        RelNode apply(RelNode plan, List<RexNode> conditions, List<Integer> columns);
    }

    static RelNode optimise(RelNode plan, Passes passes) {
        Set<RelDigest> apart = new HashSet<>();
        addLimited(plan, false, apart);
        return optimise(plan, passes, apart);
    }

    private static void addLimited(RelNode node, boolean limited, Set<RelDigest> filters) {
        if (limited && node instanceof Filter) {
            filters.add(node.getRelDigest());
        }
        boolean mayEndEarly = node instanceof Sort sort
                ? sort.collation.getFieldCollations().isEmpty()
                : limited && !(node instanceof Aggregate);
        node.getInputs().forEach(input -> addLimited(input, mayEndEarly, filters));
    }

    private static RelNode optimise(RelNode plan, Passes passes, Set<RelDigest> apart) {
        CommonSubplans common = new CommonSubplans(apart);
        common.count(plan);
        RelNode main = passes.apply(common.withUses(plan), List.of(), allOf(plan));
        List<Subplan> outermostFirst = common.subplans.values().stream()
                .sorted(Comparator.comparingInt(subplan -> -subplan.height))
                .toList();
        outermostFirst.forEach(
                subplan -> subplan.plan = passes.apply(subplan.plan, subplan.wanted(), List.copyOf(subplan.columns)));
        // Only the passes show which conditions reach a use.
        List<RelDigest> narrowed = common.subplans.entrySet().stream()
                .filter(entry -> entry.getValue().streams
                        && !entry.getValue().conditions.stream().allMatch(List::isEmpty))
                .map(Map.Entry::getKey)
                .toList();
        if (apart.addAll(narrowed)) {
            return optimise(plan, passes, apart);
        }
        outermostFirst
                .reversed()
                .forEach(subplan -> subplan.plan = new SharedRows(resolve(subplan.plan), subplan.streams));
        return outermostFirst.isEmpty() ? main : resolve(main);
    }

    private static List<Integer> allOf(RelNode node) {
        return ImmutableBitSet.range(PlanNodes.width(node)).asList();
    }

    /** What is inside a repeat is not counted again. */
    private void count(RelNode node) {
        if (!isWorthSharing(node) || counts.merge(node.getRelDigest(), 1, Integer::sum) == 1) {
            node.getInputs().forEach(this::count);
        }
    }

    private boolean isWorthSharing(RelNode node) {
        boolean costly = node instanceof Aggregate
                || (node instanceof Project project && project.containsOver())
                || (node instanceof SetOp set && !set.all)
                || (node instanceof Filter filter
                        && !apart.contains(node.getRelDigest())
                        && CostlyFilters.includes(filter));
        return costly && RelOptUtil.getVariablesUsed(node).isEmpty() && isSameEverywhere(node);
    }

    private static boolean isSameEverywhere(RelNode node) {
        return !(node instanceof WorkTable)
                && PlanNodes.expressions(node).stream().allMatch(RexUtil::isDeterministic)
                && node.getInputs().stream().allMatch(CommonSubplans::isSameEverywhere);
    }

    private RelNode withUses(RelNode node) {
        if (counts.getOrDefault(node.getRelDigest(), 0) < 2) {
            return counts.values().stream().anyMatch(count -> count > 1)
                    ? PlanNodes.mapInputs(node, this::withUses)
                    : node;
        }
        Subplan subplan = subplans.get(node.getRelDigest());
        if (subplan == null) {
            subplan = new Subplan(PlanNodes.mapInputs(node, this::withUses), heightOf(node));
            subplans.put(node.getRelDigest(), subplan);
        }
        return new Use(subplan, allOf(node), subplan.plan.getRowType());
    }

    private static int heightOf(RelNode node) {
        return 1
                + node.getInputs().stream()
                        .mapToInt(CommonSubplans::heightOf)
                        .max()
                        .orElse(0);
    }

    private static RelNode resolve(RelNode node) {
        if (!(node instanceof Use use)) {
            return PlanNodes.mapInputs(node, CommonSubplans::resolve);
        }
        List<Integer> held = List.copyOf(use.subplan.columns);
        return PlanNodes.project(
                use.subplan.plan,
                use.columns.stream()
                        .map(column -> PlanNodes.column(use.subplan.plan, held.indexOf(column)))
                        .toList());
    }
}
