package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilters;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** UNNEST, as a join of each batch with the elements of its own collections. */
public final class UnnestOperator implements Operator {
    private final Operator input;
    private final List<Integer> wanted;
    private final int passedColumns;
    private final Function<Batch, List<Vector>> collections;
    private final Unnester unnesting;
    private final JoinOutput matching;
    private final Execution run;

    /**
     * Expressions on the input's columns followed by those of the elements.
     *
     * @param conditions what an element must meet
     */
    private record Lateral(
            Uncollect node, List<RexNode> collections, List<RexNode> conditions, List<RexNode> columns) {}

    private UnnestOperator(
            Operator input,
            RelDataType inputType,
            Lateral lateral,
            JoinRelType type,
            List<Integer> wanted,
            RunExpressions expressions,
            Execution run) {
        int width = inputType.getFieldCount();
        List<RexNode> output = Vectors.select(
                Vectors.join(SqlTypes.REX_BUILDER.identityProjects(inputType), lateral.columns()), wanted);
        List<Integer> read = RelOptUtil.InputFinder.bits(output, null).asList();
        Function<Batch, List<Vector>> projection = expressions.projection(
                output.stream()
                        .map(column -> RunExpressions.renumber(column, read::indexOf))
                        .toList(),
                read.size());
        List<Type> elementTypes = lateral.columns().stream()
                .map(column -> SqlTypes.toIceberg(column.getType()))
                .toList();
        this.input = input;
        this.run = run;
        this.passedColumns =
                (int) wanted.stream().filter(column -> column < width).count();
        this.wanted = wanted;
        this.collections = expressions.projection(lateral.collections(), width);
        this.unnesting = new Unnester(lateral.node());
        this.matching = new JoinOutput(
                JoinShape.of(type, false),
                JoinOutput.Residual.of(
                        RexUtil.composeConjunction(SqlTypes.REX_BUILDER, lateral.conditions(), true), expressions),
                read,
                pairs -> Vectors.batch(projection.apply(pairs), pairs.size()),
                rows -> Vectors.batch(
                        Vectors.select(Vectors.join(rows.columns(), Vectors.nulls(elementTypes, rows.size())), wanted),
                        rows.size()));
    }

    /** The elements alone. */
    public static Operator of(Uncollect node, Operator input, RunExpressions expressions, Execution run) {
        RelDataType inputType = node.getInput().getRowType();
        int width = inputType.getFieldCount();
        Lateral lateral = new Lateral(
                node, List.copyOf(SqlTypes.REX_BUILDER.identityProjects(inputType)), List.of(), elements(node, width));
        List<Integer> wanted =
                IntStream.range(width, width + lateral.columns().size()).boxed().toList();
        return new UnnestOperator(input, inputType, lateral, JoinRelType.INNER, wanted, expressions, run);
    }

    /**
     * Null unless the right side does no more than unnest values of the left row, then filter and compute.
     *
     * @param columns those of the node's row type that the operator gives, ascending
     */
    public static @Nullable Operator of(
            Correlate node, Operator left, List<Integer> columns, RunExpressions expressions, Execution run) {
        Lateral lateral = lateral(node.getRight(), node);
        return lateral == null
                ? null
                : new UnnestOperator(
                        left, node.getLeft().getRowType(), lateral, node.getJoinType(), columns, expressions, run);
    }

    private static @Nullable Lateral lateral(RelNode node, Correlate correlate) {
        if (node instanceof Uncollect uncollect) {
            return uncollect.getInput() instanceof Project project
                            && project.getInput() instanceof Values values
                            && values.getTuples().size() == 1
                    ? new Lateral(
                            uncollect,
                            inline(project.getProjects(), values.getTuples().getFirst(), correlate),
                            List.of(),
                            elements(uncollect, correlate.getLeft().getRowType().getFieldCount()))
                    : null;
        }
        Lateral below = node instanceof Project || node instanceof Filter ? lateral(node.getInput(0), correlate) : null;
        if (below == null) {
            return null;
        }
        if (node instanceof Filter filter) {
            List<RexNode> condition = inline(List.of(filter.getCondition()), below.columns(), correlate);
            return new Lateral(
                    below.node(), below.collections(), Vectors.join(below.conditions(), condition), below.columns());
        }
        List<RexNode> columns = inline(((Project) node).getProjects(), below.columns(), correlate);
        return new Lateral(below.node(), below.collections(), below.conditions(), columns);
    }

    private static List<RexNode> elements(Uncollect node, int firstColumn) {
        return node.getRowType().getFieldList().stream()
                .<RexNode>map(field -> new RexInputRef(firstColumn + field.getIndex(), field.getType()))
                .toList();
    }

    private static List<RexNode> inline(
            List<RexNode> expressions, List<? extends RexNode> inputs, Correlate correlate) {
        return new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef reference) {
                return inputs.get(reference.getIndex());
            }

            @Override
            public RexNode visitFieldAccess(RexFieldAccess access) {
                return access.getReferenceExpr() instanceof RexCorrelVariable variable
                                && variable.id.equals(correlate.getCorrelationId())
                        ? new RexInputRef(access.getField().getIndex(), access.getType())
                        : super.visitFieldAccess(access);
            }
        }.visitList(expressions);
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Operator.expandEachBatch(
                input.parts(KeyFilters.forInput(filters, column -> column < passedColumns ? wanted.get(column) : -1)),
                batch -> new JoinProbe(
                        matching,
                        batch,
                        Vectors.range(0, batch.size()),
                        unnesting.elements(collections.apply(batch)),
                        null,
                        run));
    }
}
