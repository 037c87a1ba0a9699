package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.Selectivity;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/**
 * Orders inner joins greedily: always next the pair that gives the fewest rows, with its smaller side on the right, which
 * is the one that is held in memory. An equality is taken to be a foreign key into the smallest table that has the value.
 */
final class JoinOrder {
    private final JoinGraph graph;
    private final List<RelNode> inputs;
    private final RowEstimator estimates;
    private final RexBuilder builder;
    private final List<Edge> edges = new ArrayList<>();
    private final List<Key> keys = new ArrayList<>();

    /** @param columns the graph's number of each column */
    private record Tree(RelNode plan, ImmutableBitSet inputs, List<Integer> columns, double rows) {}

    /** @param distinctValues above zero for an equality between two inputs */
    private record Edge(RexNode condition, ImmutableBitSet inputs, double distinctValues) {
        boolean joins(Tree left, Tree right) {
            return inputs.intersects(left.inputs)
                    && inputs.intersects(right.inputs)
                    && left.inputs.union(right.inputs).contains(inputs);
        }
    }

    private record Key(Set<RexNode> values, ImmutableBitSet inputs, double distinctValues) {
        boolean joins(Tree left, Tree right) {
            return inputs.intersects(left.inputs) && inputs.intersects(right.inputs);
        }
    }

    private record Choice(Tree left, Tree right, boolean connected, double rows) {}

    private JoinOrder(JoinGraph graph, List<RelNode> inputs, RowEstimator estimates) {
        this.graph = graph;
        this.inputs = inputs;
        this.estimates = estimates;
        this.builder = PlanNodes.builder(inputs.getFirst());
        for (Set<RexNode> values : graph.equalValues()) {
            keys.add(new Key(
                    values,
                    ImmutableBitSet.union(values.stream().map(graph::inputsOf).toList()),
                    distinctValues(values)));
        }
        for (RexNode condition : graph.joinConditions()) {
            List<RexNode> sides = RowExpressions.parts(condition);
            boolean equality = (condition.isA(SqlKind.EQUALS) || condition.isA(SqlKind.IS_NOT_DISTINCT_FROM))
                    && sides.stream().allMatch(side -> graph.inputsOf(side).cardinality() == 1);
            boolean inKey = keys.stream().anyMatch(key -> key.values.containsAll(sides));
            edges.add(
                    new Edge(condition, graph.inputsOf(condition), !equality ? 0 : inKey ? 1 : distinctValues(sides)));
        }
    }

    /** @param inputs the graph's inputs, each with its own conditions applied */
    static RelNode apply(JoinGraph graph, List<RelNode> inputs, RowEstimator estimates, Cancellation cancellation) {
        return new JoinOrder(graph, inputs, estimates).order(cancellation);
    }

    private double distinctValues(Collection<RexNode> equalValues) {
        return equalValues.stream()
                .mapToDouble(value -> {
                    int input = graph.inputsOf(value).nth(0);
                    RexNode local = RowExpressions.renumber(builder, value, column -> column - graph.start(input));
                    return estimates.distinctValues(inputs.get(input), local);
                })
                .min()
                .orElseThrow();
    }

    private RelNode order(Cancellation cancellation) {
        List<Tree> trees = new ArrayList<>();
        for (int input = 0; input < inputs.size(); input++) {
            RelNode plan = inputs.get(input);
            List<Integer> columns = IntStream.range(graph.start(input), graph.start(input) + PlanNodes.width(plan))
                    .boxed()
                    .toList();
            trees.add(new Tree(plan, ImmutableBitSet.of(input), columns, estimates.rows(plan)));
        }
        while (trees.size() > 1) {
            cancellation.check();
            List<Choice> choices = new ArrayList<>();
            for (int first = 0; first < trees.size(); first++) {
                for (int second = first + 1; second < trees.size(); second++) {
                    choices.add(choice(trees.get(first), trees.get(second)));
                }
            }
            Choice best = Collections.min(
                    choices,
                    Comparator.comparing((Choice choice) -> !choice.connected).thenComparing(Choice::rows));
            trees.removeIf(tree -> tree.inputs.equals(best.left.inputs) || tree.inputs.equals(best.right.inputs));
            trees.add(join(best));
        }
        Tree all = trees.getFirst();
        return PlanNodes.project(
                all.plan,
                IntStream.range(0, all.columns.size())
                        .mapToObj(column -> PlanNodes.column(all.plan, all.columns.indexOf(column)))
                        .toList());
    }

    private Choice choice(Tree first, Tree second) {
        List<Key> shared = keys.stream().filter(key -> key.joins(first, second)).toList();
        double distinct = shared.stream().mapToDouble(Key::distinctValues).max().orElse(1);
        distinct = Math.max(distinct, compositeKey(shared, first, second));
        double selectivity = 1;
        boolean connected = !shared.isEmpty();
        for (Edge edge : edges) {
            if (edge.joins(first, second)) {
                connected = true;
                distinct = Math.max(distinct, edge.distinctValues);
                selectivity *= edge.distinctValues > 0 ? 1 : Selectivity.of(edge.condition);
            }
        }
        double rows = Math.max(1, first.rows * second.rows * selectivity / distinct);
        return first.rows >= second.rows
                ? new Choice(first, second, connected, rows)
                : new Choice(second, first, connected, rows);
    }

    /** Two tables that share several keys are taken to match on a key of the smaller that has several columns. */
    private double compositeKey(List<Key> shared, Tree first, Tree second) {
        double distinct = 1;
        for (int one : shared.size() > 1 ? first.inputs : ImmutableBitSet.of()) {
            for (int other : second.inputs) {
                ImmutableBitSet pair = ImmutableBitSet.of(one, other);
                List<Key> common =
                        shared.stream().filter(key -> key.inputs.contains(pair)).toList();
                if (common.size() > 1) {
                    distinct = Math.max(
                            distinct,
                            distinctValues(common.getFirst().values.stream()
                                    .filter(value -> pair.contains(graph.inputsOf(value)))
                                    .toList()));
                }
            }
        }
        return distinct;
    }

    private Tree join(Choice choice) {
        Tree left = choice.left;
        Tree right = choice.right;
        List<RexNode> conditions = new ArrayList<>();
        edges.stream().filter(edge -> edge.joins(left, right)).forEach(edge -> conditions.add(edge.condition));
        for (Key key : keys) {
            boolean stated = conditions.stream()
                    .anyMatch(condition ->
                            condition.isA(SqlKind.EQUALS) && key.values.containsAll(RowExpressions.parts(condition)));
            if (key.joins(left, right) && !stated) {
                conditions.addFirst(
                        builder.makeCall(SqlStdOperatorTable.EQUALS, valueIn(key, left), valueIn(key, right)));
            }
        }
        List<Integer> columns = PlanNodes.concat(left.columns, right.columns);
        RelNode plan = PlanNodes.join(
                left.plan,
                right.plan,
                JoinRelType.INNER,
                conditions.stream()
                        .map(condition -> RowExpressions.renumber(builder, condition, columns::indexOf))
                        .toList());
        estimates.assume(plan, choice.rows);
        return new Tree(plan, left.inputs.union(right.inputs), columns, choice.rows);
    }

    private RexNode valueIn(Key key, Tree tree) {
        return key.values.stream()
                .filter(value -> tree.inputs.contains(graph.inputsOf(value)))
                .findFirst()
                .orElseThrow();
    }
}
