package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;

/** Adjacent inner joins as a list of inputs and the conditions over all their columns, numbered from left to right. */
final class JoinGraph {
    private final RexBuilder builder;
    private final List<RelNode> inputs = new ArrayList<>();
    private final List<Integer> starts = new ArrayList<>();
    private final Set<RexNode> conditions = new LinkedHashSet<>();
    private final List<Set<RexNode>> equalValues = new ArrayList<>();
    private int width;

    JoinGraph(RelNode root, List<RexNode> above) {
        builder = PlanNodes.builder(root);
        flatten(root);
        conditions.addAll(above);
        conditions.forEach(this::noteEquality);
        List.copyOf(conditions).forEach(this::addImplied);
    }

    private void flatten(RelNode node) {
        int start = width;
        boolean merges =
                node instanceof Filter || (node instanceof Join join && join.getJoinType() == JoinRelType.INNER);
        if (merges && RowExpressions.isMovable(PlanNodes.expressions(node).getFirst())) {
            node.getInputs().forEach(this::flatten);
            conditions.addAll(RowExpressions.shift(
                    builder,
                    Conditions.conjuncts(builder, PlanNodes.expressions(node).getFirst()),
                    start));
        } else {
            inputs.add(node);
            starts.add(start);
            width += PlanNodes.width(node);
        }
    }

    private void noteEquality(RexNode condition) {
        List<RexNode> sides = RowExpressions.parts(condition);
        if (condition.isA(SqlKind.EQUALS)
                && inputsOf(condition).cardinality() == 2
                && sides.stream().allMatch(side -> inputsOf(side).cardinality() == 1 && Conditions.cannotFail(side))
                && SqlTypeUtil.equalSansNullability(
                        builder.getTypeFactory(),
                        sides.getFirst().getType(),
                        sides.getLast().getType())) {
            Set<RexNode> merged = new LinkedHashSet<>(sides);
            equalValues.stream()
                    .filter(values -> !Collections.disjoint(values, sides))
                    .forEach(merged::addAll);
            equalValues.removeIf(merged::containsAll);
            equalValues.add(merged);
        }
    }

    private void addImplied(RexNode condition) {
        ImmutableBitSet read = inputsOf(condition);
        if (read.cardinality() > 1 && condition.isA(SqlKind.OR)) {
            for (int input : read) {
                RexNode implied = Conditions.implied(
                        builder, condition, start(input), start(input) + PlanNodes.width(inputs.get(input)));
                conditions.addAll(RelOptUtil.conjunctions(implied));
            }
        }
        ImmutableBitSet columns = RowExpressions.columns(condition);
        for (Set<RexNode> values : equalValues) {
            values.stream()
                    .filter(from -> RowExpressions.columns(from).equals(columns))
                    .flatMap(from -> values.stream().map(to -> Conditions.transfer(builder, condition, from, to)))
                    .filter(Objects::nonNull)
                    .forEach(conditions::add);
        }
    }

    List<RelNode> inputs() {
        return inputs;
    }

    int start(int input) {
        return starts.get(input);
    }

    /** Sets of expressions of one type, each over one input, that the conditions make equal. */
    List<Set<RexNode>> equalValues() {
        return equalValues;
    }

    ImmutableBitSet inputsOf(RexNode expression) {
        ImmutableBitSet.Builder read = ImmutableBitSet.builder();
        for (int column : RowExpressions.columns(expression)) {
            int input = inputs.size() - 1;
            while (start(input) > column) {
                input--;
            }
            read.set(input);
        }
        return read.build();
    }

    /** The conditions on one input alone, over its own columns. Those that read no column go to the first. */
    List<RexNode> conditionsOn(int input) {
        List<RexNode> own = conditions.stream()
                .filter(condition -> inputsOf(condition).equals(ImmutableBitSet.of(input))
                        || (input == 0 && inputsOf(condition).isEmpty()))
                .toList();
        return RowExpressions.shift(builder, own, -start(input));
    }

    List<RexNode> joinConditions() {
        return conditions.stream()
                .filter(condition -> inputsOf(condition).cardinality() > 1)
                .toList();
    }
}
