package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedBytes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilters;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Source;

/** GROUP BY, with all its grouping sets in one pass over the input. */
public final class AggregateOperator implements Operator {
    private final Aggregate node;
    private final Operator input;
    private final List<Type> inputTypes;
    private final List<AggregateFunction> functions = new ArrayList<>();
    private final RunExpressions expressions;
    private final Execution run;

    public AggregateOperator(Aggregate node, Operator input, RunExpressions expressions, Execution run) {
        this.node = node;
        this.input = input;
        this.inputTypes = Vectors.types(RunExpressions.rowType(node.getInput()));
        this.expressions = expressions;
        this.run = run;
        node.getGroupSet().forEach(key -> OrderedBytes.requireComparable(inputTypes.get(key)));
        for (AggregateCall call : node.getAggCallList()) {
            if (!isConstant(call)) {
                functions.add(AggregateFunction.of(call, inputTypes, run));
            }
        }
    }

    /** Whether the call has one value in each grouping set. */
    private static boolean isConstant(AggregateCall call) {
        SqlKind kind = call.getAggregation().getKind();
        return kind == SqlKind.GROUPING || kind == SqlKind.LITERAL_AGG;
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        List<ImmutableBitSet> sets = node.getGroupSets();
        Workspace space = run.workspace("an aggregation");
        Source<Part> rows = input.parts(KeyFilters.forInput(filters, this::inputColumn));
        List<Grouping> groupings;
        if (sets.size() > 1
                && sets.contains(node.getGroupSet())
                && functions.stream().allMatch(PartialAggregates::canSplit)) {
            groupings = fromFinestGroups(rows, space);
        } else {
            groupings = sets.stream()
                    .map(set -> new Grouping(inputTypes, set.asList(), functions, sets.size(), space))
                    .toList();
            Grouping.fill(groupings, rows, run);
        }
        List<Part> parts = new ArrayList<>();
        for (int set = 0; set < sets.size(); set++) {
            List<Function<Batch, Vector>> columns = columns(sets.get(set));
            for (Part part : groupings.get(set).finish()) {
                parts.add(() -> part.open()
                        .map(groups -> Vectors.batch(
                                columns.stream()
                                        .map(column -> column.apply(groups))
                                        .toList(),
                                groups.size())));
            }
        }
        return new TrackedParts(Source.of(parts), space);
    }

    /** ROLLUP and CUBE group the rows once, by all keys, and every set is made of those groups. */
    private List<Grouping> fromFinestGroups(Source<Part> rows, Workspace space) {
        List<Integer> keys = node.getGroupSet().asList();
        Grouping finest = new Grouping(
                inputTypes,
                keys,
                functions.stream().map(PartialAggregates::givingStates).toList(),
                1,
                space);
        Grouping.fill(List.of(finest), rows, run);
        List<AggregateFunction> merging = IntStream.range(0, functions.size())
                .mapToObj(index -> PartialAggregates.takingStates(functions.get(index), keys.size() + index))
                .toList();
        List<Grouping> groupings = node.getGroupSets().stream()
                .map(set -> new Grouping(
                        Vectors.select(inputTypes, keys),
                        set.asList().stream().map(keys::indexOf).toList(),
                        merging,
                        node.getGroupSets().size(),
                        space))
                .toList();
        Grouping.fill(groupings, Source.of(finest.finish()), run);
        return groupings;
    }

    /** A filter on a key removes whole groups, provided that every set has that key. */
    private int inputColumn(int column) {
        if (column >= node.getGroupCount()) {
            return -1;
        }
        int key = node.getGroupSet().nth(column);
        return node.getGroupSets().stream().allMatch(set -> set.get(key)) ? key : -1;
    }

    /** How each column of the output comes from the set's keys and results. */
    private List<Function<Batch, Vector>> columns(ImmutableBitSet set) {
        List<Function<Batch, Vector>> columns = new ArrayList<>();
        for (int key : node.getGroupSet()) {
            columns.add(
                    set.get(key) ? column(set.indexOf(key)) : constant(Vector.constant(inputTypes.get(key), null, 1)));
        }
        int result = set.cardinality();
        for (AggregateCall call : node.getAggCallList()) {
            columns.add(isConstant(call) ? constant(constantOf(call, set)) : column(result++));
        }
        return columns;
    }

    private Vector constantOf(AggregateCall call, ImmutableBitSet set) {
        if (call.getAggregation().getKind() == SqlKind.LITERAL_AGG) {
            return expressions.constant(call.rexList.getFirst());
        }
        long absent = 0;
        for (int key : call.getArgList()) {
            absent = (absent << 1) | (set.get(key) ? 0 : 1);
        }
        return Vector.constant(SqlTypes.toIceberg(call.getType()), absent, 1);
    }

    private static Function<Batch, Vector> column(int position) {
        return groups -> groups.column(position);
    }

    private static Function<Batch, Vector> constant(Vector value) {
        return groups -> Vectors.repeat(value, groups.size());
    }
}
