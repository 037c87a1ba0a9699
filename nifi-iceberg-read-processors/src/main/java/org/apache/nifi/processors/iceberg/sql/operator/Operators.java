package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.AggregateOperator;
import org.apache.nifi.processors.iceberg.sql.operator.aggregate.SetOperator;
import org.apache.nifi.processors.iceberg.sql.operator.join.CorrelateOperator;
import org.apache.nifi.processors.iceberg.sql.operator.join.JoinOperator;
import org.apache.nifi.processors.iceberg.sql.operator.join.UnnestOperator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ExecutionContext;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilters;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.StepProfile;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.sort.SortOperator;
import org.apache.nifi.processors.iceberg.sql.operator.window.RankLimitOperator;
import org.apache.nifi.processors.iceberg.sql.operator.window.WindowOperator;
import org.apache.nifi.processors.iceberg.sql.plan.RankLimit;
import org.apache.nifi.processors.iceberg.sql.plan.Recursion;
import org.apache.nifi.processors.iceberg.sql.plan.SharedRows;
import org.apache.nifi.processors.iceberg.sql.plan.WorkTable;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Source;

/** Makes the operators of one run from the nodes of a plan. */
final class Operators {
    private final Execution run;
    private final RunExpressions expressions;
    private final ExecutionContext context;

    /** Whether these operators are run again for each row of an outer query, or each round of a recursion. */
    private final boolean repeated;

    /** By the names of their recursions. */
    private final Map<String, Operator> workTables;

    private final Map<RelNode, Operator> shared;

    Operators(Execution run, ExecutionContext context) {
        this(
                run,
                new RunExpressions(context.expressions()),
                context,
                false,
                Map.of(),
                Collections.synchronizedMap(new IdentityHashMap<>()));
    }

    private Operators(
            Execution run,
            RunExpressions expressions,
            ExecutionContext context,
            boolean repeated,
            Map<String, Operator> workTables,
            Map<RelNode, Operator> shared) {
        this.shared = shared;
        this.run = run;
        this.expressions = expressions;
        this.context = context;
        this.repeated = repeated;
        this.workTables = workTables;
    }

    Operator of(RelNode node) {
        if (isSameEachTime(node)) {
            Operator once = new Operators(run, expressions, context, false, workTables, shared).of(node);
            return new RepeatedInput(once, Vectors.types(RunExpressions.rowType(node)), run);
        }
        if (node instanceof Filter || node instanceof Join || node instanceof Correlate) {
            return columnsOf(node, allColumns(node));
        }
        return measured(node, own -> switch (node) {
            case Project project -> project(project.getProjects(), project.getInput());
            case Aggregate aggregate ->
                KeyFilters.enforcedOn(new AggregateOperator(aggregate, of(aggregate.getInput()), expressions, own));
            case Sort sort -> SortOperator.of(sort, of(sort.getInput()), expressions, own);
            case Window window ->
                KeyFilters.enforcedOn(WindowOperator.of(window, of(window.getInput()), expressions, own));
            case RankLimit limit -> RankLimitOperator.of(limit, of(limit.getInput()), own);
            case SetOp set -> setOperation(set, own);
            case Uncollect uncollect -> UnnestOperator.of(uncollect, of(uncollect.getInput()), expressions, own);
            case Recursion recursion -> recursion(recursion, own);
            case WorkTable table -> Objects.requireNonNull(workTables.get(table.recursion()));
            case SharedRows rows -> share(rows, own);
            case Values values -> values(values);
            default -> scan(node);
        });
    }

    private Operator share(SharedRows node, Execution own) {
        Operator operator = shared.get(node);
        if (operator == null) {
            Operator input = of(node.getInput());
            operator = node.streams()
                    ? new RepeatedInput(input, Vectors.types(RunExpressions.rowType(node)), own).unlessFiltered()
                    : new SharedOperator(input, own);
            shared.put(node, operator);
        }
        return operator;
    }

    private boolean isSameEachTime(RelNode node) {
        return repeated
                && RelOptUtil.getVariablesUsed(node).isEmpty()
                && WorkTable.readBy(node).findAny().isEmpty();
    }

    private Operator measured(RelNode node, Function<Execution, Operator> step) {
        StepProfile profile = context.profiles().apply(node);
        return profile == null ? step.apply(run) : profile.measure(run, step);
    }

    private Operator recursion(Recursion node, Execution own) {
        UnaryOperator<Operator> step = workTable -> {
            Map<String, Operator> visible = new HashMap<>(workTables);
            visible.put(node.name(), workTable);
            return new Operators(run, expressions, context, true, visible, shared)
                    .as(node.getRowType(), node.getRight());
        };
        return new RecursionOperator(node, as(node.getRowType(), node.getLeft()), step, expressions, own);
    }

    private static List<Integer> allColumns(RelNode node) {
        return ImmutableBitSet.range(node.getRowType().getFieldCount()).asList();
    }

    /** Some of a node's columns, ascending. Operators that copy rows save the work for the others. */
    private Operator columnsOf(RelNode node, List<Integer> columns) {
        boolean fused = !isSameEachTime(node);
        return switch (node) {
            case Filter filter when fused -> measured(node, own -> filter(filter, columns));
            case Join join when fused -> measured(node, own -> join(join, columns, own));
            case Correlate correlate when fused -> measured(node, own -> correlate(correlate, columns, own));
            default -> select(of(node), columns);
        };
    }

    private static Operator select(Operator input, List<Integer> columns) {
        return filters -> Operator.eachBatch(
                input.parts(KeyFilters.forInput(filters, columns::get)), batch -> select(batch, columns));
    }

    private static Batch select(Batch batch, List<Integer> columns) {
        return columns.size() == batch.columns().size()
                ? batch
                : Vectors.batch(Vectors.select(batch.columns(), columns), batch.size());
    }

    private Operator project(List<RexNode> projects, RelNode inputNode) {
        List<Integer> read = RelOptUtil.InputFinder.bits(projects, null).asList();
        List<RexNode> columns = projects.stream()
                .map(column -> RunExpressions.renumber(column, read::indexOf))
                .toList();
        Operator input = columnsOf(inputNode, read);
        Function<Batch, List<Vector>> projection = expressions.projection(columns, read.size());
        Types.StructType type = Vectors.struct(columns.stream()
                .map(column -> SqlTypes.toIceberg(column.getType()))
                .toList());
        return filters -> Operator.eachBatch(
                input.parts(KeyFilters.forInput(filters, column -> KeyFilters.columnOf(columns.get(column)))),
                batch -> new Batch(type, projection.apply(batch), batch.size()));
    }

    private Operator filter(Filter node, List<Integer> columns) {
        Operator input = of(node.getInput());
        Function<Batch, int[]> condition =
                expressions.condition(node.getCondition(), node.getRowType().getFieldCount());
        return filters -> Operator.eachBatch(input.parts(KeyFilters.forInput(filters, columns::get)), batch -> {
            int[] rows = condition.apply(batch);
            return Vectors.keep(select(batch, columns), rows, rows.length);
        });
    }

    private Operator join(Join node, List<Integer> columns, Execution own) {
        boolean buildLeft = node.getHints().contains(PlanExecutor.BUILD_LEFT);
        Operator join = new JoinOperator(
                node, buildLeft, List.of(of(node.getLeft()), of(node.getRight())), columns, expressions, own);
        return node.getJoinType() == JoinRelType.INNER || node.isSemiJoin() ? join : KeyFilters.enforcedOn(join);
    }

    private Operator setOperation(SetOp node, Execution own) {
        List<Operator> inputs = node.getInputs().stream()
                .map(input -> as(node.getRowType(), input))
                .toList();
        Operator operation = new SetOperator(node, inputs, own);
        return node.kind == SqlKind.UNION ? operation : KeyFilters.enforcedOn(operation);
    }

    private Operator correlate(Correlate node, List<Integer> columns, Execution own) {
        Operator left = of(node.getLeft());
        Operator unnest = UnnestOperator.of(node, left, columns, expressions, run);
        if (unnest != null) {
            return unnest;
        }
        Function<RunExpressions, Operator> subquery =
                outer -> new Operators(run, outer, context, true, workTables, shared).of(node.getRight());
        return select(new CorrelateOperator(node, left, subquery, expressions, own), columns);
    }

    private Operator as(RelDataType rowType, RelNode input) {
        return project(
                input.getRowType().getFieldList().stream()
                        .map(field -> RunExpressions.as(
                                rowType.getFieldList().get(field.getIndex()).getType(),
                                new RexInputRef(field.getIndex(), field.getType())))
                        .toList(),
                input);
    }

    private Operator values(Values node) {
        Types.StructType type = RunExpressions.rowType(node);
        List<RelDataTypeField> fields = node.getRowType().getFieldList();
        Part rows = () -> {
            BatchBuilder builder = new BatchBuilder(type, node.getTuples().size());
            for (List<RexLiteral> tuple : node.getTuples()) {
                List<Vector> row = fields.stream()
                        .map(field ->
                                expressions.constant(RunExpressions.as(field.getType(), tuple.get(field.getIndex()))))
                        .toList();
                builder.append(new Batch(type, row, 1), 0);
            }
            return RowSizes.split(builder.build(), run);
        };
        return filters -> Source.of(List.of(rows));
    }

    private Operator scan(RelNode node) {
        if (!node.getInputs().isEmpty()) {
            throw IcebergReadException.unsupported("The query needs the operator "
                    + node.getRelTypeName().replace("Logical", "") + ", which is not supported");
        }
        ScanNode scan = context.scans().apply(node);
        return filters -> Operator.eachBatch(scan.parts(filters), batch -> {
            run.check();
            return batch;
        });
    }
}
