package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Builds plan nodes exactly as they are asked for. A rewrite can change whether a column is nullable, so each reference
 * takes its type afresh from the new input.
 */
public final class PlanNodes {
    private PlanNodes() {}

    public static RexBuilder builder(RelNode node) {
        return node.getCluster().getRexBuilder();
    }

    public static int width(RelNode node) {
        return node.getRowType().getFieldCount();
    }

    public static RexNode column(RelNode node, int position) {
        return RexInputRef.of(position, node.getRowType());
    }

    public static List<RexNode> columns(RelNode node, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(position -> column(node, position))
                .toList();
    }

    public static RelNode filter(RelNode input, List<RexNode> conjuncts) {
        RexNode condition = retype(input, RexUtil.composeConjunction(builder(input), conjuncts));
        return condition.isAlwaysTrue() ? input : LogicalFilter.create(input, condition);
    }

    public static RelNode project(RelNode input, List<RexNode> expressions) {
        if (expressions.equals(columns(input, 0, width(input)))) {
            return input;
        }
        if (input instanceof Project below
                && (onlyMovesColumns(expressions) || onlyMovesColumns(below.getProjects()))) {
            return project(
                    below.getInput(),
                    expressions.stream()
                            .map(expression ->
                                    RowExpressions.substitute(builder(input), expression, below.getProjects()::get))
                            .toList());
        }
        List<RexNode> typed = expressions.stream()
                .map(expression -> retype(input, expression))
                .toList();
        return LogicalProject.create(input, List.of(), typed, (List<String>) null, Set.of());
    }

    private static boolean onlyMovesColumns(List<RexNode> expressions) {
        return expressions.stream().allMatch(RexInputRef.class::isInstance)
                && Set.copyOf(expressions).size() == expressions.size();
    }

    public static RelNode keepFirst(RelNode input, int count) {
        return project(input, columns(input, 0, count));
    }

    public static RelNode join(RelNode left, RelNode right, JoinRelType type, List<RexNode> conjuncts) {
        return join(left, right, type, conjuncts, List.of());
    }

    public static RelNode join(
            RelNode left, RelNode right, JoinRelType type, List<RexNode> conjuncts, List<RelHint> hints) {
        List<RelDataTypeField> fields =
                concat(left.getRowType().getFieldList(), right.getRowType().getFieldList());
        RexNode condition = RowExpressions.substitute(
                builder(left),
                RexUtil.composeConjunction(builder(left), conjuncts),
                position -> new RexInputRef(position, fields.get(position).getType()));
        return LogicalJoin.create(left, right, hints, condition, Set.of(), type);
    }

    public static RelNode aggregate(RelNode input, ImmutableBitSet keys, List<AggregateCall> calls) {
        return aggregate(input, keys, List.of(keys), calls);
    }

    public static RelNode aggregate(
            RelNode input, ImmutableBitSet keys, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
        boolean hasEmptyGroup = sets.contains(ImmutableBitSet.of());
        List<AggregateCall> typed = calls.stream()
                .map(call -> AggregateCall.create(
                        call.getParserPosition(),
                        call.getAggregation(),
                        call.isDistinct(),
                        call.isApproximate(),
                        call.ignoreNulls(),
                        call.rexList,
                        call.getArgList(),
                        call.filterArg,
                        call.distinctKeys,
                        call.getCollation(),
                        hasEmptyGroup,
                        input,
                        null,
                        null))
                .toList();
        return LogicalAggregate.create(input, List.of(), keys, sets, typed);
    }

    public static AggregateCall call(SqlAggFunction function, RelNode input, Integer... arguments) {
        return AggregateCall.create(
                SqlParserPos.ZERO,
                function,
                false,
                false,
                false,
                List.of(),
                List.of(arguments),
                -1,
                null,
                RelCollations.EMPTY,
                true,
                input,
                null,
                null);
    }

    /** Runs {@code right} for each row of {@code left}, whose columns it reads through the variable. */
    public static RelNode correlate(
            RelNode left, RelNode right, CorrelationId variable, JoinRelType type, IntUnaryOperator positions) {
        RexNode row = builder(left).makeCorrel(left.getRowType(), variable);
        RelNode bound = Correlation.rebind(right, Set.of(variable), row, positions);
        return LogicalCorrelate.create(
                left, bound, List.of(), variable, Correlation.columns(bound, Set.of(variable)), type);
    }

    public static RelNode mapInputs(RelNode node, UnaryOperator<RelNode> function) {
        return copy(node, node.getInputs().stream().map(function).toList(), UnaryOperator.identity());
    }

    /** The same operation on other inputs of the same columns, with its expressions passed through a function. */
    public static RelNode copy(RelNode node, List<RelNode> inputs, UnaryOperator<RexNode> function) {
        return switch (node) {
            case Filter filter -> filter(inputs.getFirst(), List.of(function.apply(filter.getCondition())));
            case Project project ->
                project(
                        inputs.getFirst(),
                        project.getProjects().stream().map(function).toList());
            case Join join ->
                join(
                        inputs.getFirst(),
                        inputs.getLast(),
                        join.getJoinType(),
                        List.of(function.apply(join.getCondition())),
                        join.getHints());
            case Aggregate aggregate ->
                aggregate(
                        inputs.getFirst(),
                        aggregate.getGroupSet(),
                        aggregate.getGroupSets(),
                        aggregate.getAggCallList());
            case Correlate correlate ->
                correlate(
                        inputs.getFirst(),
                        inputs.getLast(),
                        correlate.getCorrelationId(),
                        correlate.getJoinType(),
                        IntUnaryOperator.identity());
            default -> inputs.isEmpty() ? node : node.copy(node.getTraitSet(), inputs);
        };
    }

    public static List<RexNode> expressions(RelNode node) {
        return switch (node) {
            case Filter filter -> List.of(filter.getCondition());
            case Project project -> project.getProjects();
            case Join join -> List.of(join.getCondition());
            default -> List.of();
        };
    }

    /** Visits every part of every expression of a plan. */
    static void forEachExpression(RelNode plan, Consumer<RexNode> action) {
        expressions(plan).forEach(root -> RowExpressions.forEach(root, action));
        plan.getInputs().forEach(input -> forEachExpression(input, action));
    }

    /** Whether it only reads, filters and computes the rows of one table, and gives the same ones each time. */
    public static boolean isRepeatableScan(RelNode node) {
        return node instanceof IcebergScan
                || ((node instanceof Project || node instanceof Filter)
                        && expressions(node).stream().allMatch(RowExpressions::isMovable)
                        && isRepeatableScan(node.getInput(0)));
    }

    public static boolean hasLimit(RelNode node) {
        return node instanceof Sort sort && (sort.fetch != null || sort.offset != null);
    }

    public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }

    private static RexNode retype(RelNode input, RexNode expression) {
        return RowExpressions.substitute(builder(input), expression, position -> column(input, position));
    }
}
