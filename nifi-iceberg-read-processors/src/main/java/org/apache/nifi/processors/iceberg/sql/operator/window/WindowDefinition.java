package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.AggregateFunction;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** One OVER clause, and the functions that share it. */
record WindowDefinition(
        List<SortKey> partitionKeys,
        List<SortKey> orderKeys,
        FrameBound start,
        FrameBound end,
        RexWindowExclusion exclusion,
        List<WindowFunction> functions) {

    static WindowDefinition of(Window node, Window.Group group, RunExpressions expressions, Cancellation cancellation) {
        RelDataType input = node.getInput().getRowType();
        List<Type> types = Vectors.types(RunExpressions.rowType(node.getInput()));
        int width = types.size();
        // Calcite numbers a window's constants as further columns of its input.
        RexShuttle constants = new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef reference) {
                return reference.getIndex() < width ? reference : node.constants.get(reference.getIndex() - width);
            }
        };
        List<SortKey> partitionKeys = SortKey.of(RelCollations.of(ImmutableIntList.copyOf(group.keys)), types);
        List<SortKey> orderKeys = SortKey.of(group.orderKeys, types);
        BiFunction<RexWindowBound, Boolean, FrameBound> bounds = (bound, isEnd) -> FrameBound.of(
                bound, isEnd, group.isRows, constants.apply(bound.getOffset()), orderKeys, input, expressions);
        return new WindowDefinition(
                partitionKeys,
                orderKeys,
                bounds.apply(group.lowerBound, false),
                bounds.apply(group.upperBound, true),
                group.exclude,
                group.aggCalls.stream()
                        .map(call -> function(call, constants.visitList(call.getOperands()), expressions, cancellation))
                        .toList());
    }

    private static WindowFunction function(
            Window.RexWinAggCall call, List<RexNode> operands, RunExpressions expressions, Cancellation cancellation) {
        Type type = SqlTypes.toIceberg(call.getType());
        return switch (call.getKind()) {
            case ROW_NUMBER, RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST -> Ranking.of(call.getKind(), type);
            case NTILE -> Ranking.tiles(WindowArgument.asLong(operands.getFirst(), expressions), type);
            case LAG, LEAD, FIRST_VALUE, LAST_VALUE, NTH_VALUE ->
                new NavigationFunction(
                        call.getKind(),
                        new WindowArgument(RunExpressions.as(call.getType(), operands.getFirst()), expressions),
                        operands.size() > 1 ? WindowArgument.asLong(operands.get(1), expressions) : null,
                        operands.size() > 2
                                ? new WindowArgument(RunExpressions.as(call.getType(), operands.get(2)), expressions)
                                : null,
                        call.ignoreNulls);
            default ->
                aggregate(
                        call,
                        operands.stream()
                                .map(operand -> new WindowArgument(operand, expressions))
                                .toList(),
                        cancellation);
        };
    }

    private static WindowFunction aggregate(
            Window.RexWinAggCall call, List<WindowArgument> arguments, Cancellation cancellation) {
        AggregateCall aggregate = AggregateCall.create(
                (SqlAggFunction) call.getOperator(),
                call.distinct,
                false,
                call.ignoreNulls,
                List.of(),
                IntStream.range(0, arguments.size()).boxed().toList(),
                -1,
                null,
                RelCollations.EMPTY,
                call.getType(),
                null);
        return new FrameAggregate(
                AggregateFunction.of(
                        aggregate, arguments.stream().map(WindowArgument::type).toList(), cancellation),
                arguments);
    }
}
