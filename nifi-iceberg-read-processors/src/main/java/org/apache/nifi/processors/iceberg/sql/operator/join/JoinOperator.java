package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexNode;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilters;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowSizes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/**
 * A hash join, or nested loops if the condition has no key. It keeps one input in memory (the build), and streams the other
 * (the probe) past it. Columns are numbered here as the probe's followed by the build's.
 */
public final class JoinOperator implements Operator {
    private final Operator probe;
    private final Operator build;
    private final List<Type> probeTypes;
    private final List<Type> buildTypes;
    private final List<JoinCondition.Key> keys;
    private final Function<Batch, List<Vector>> probeKeys;
    private final List<Integer> output;
    private final JoinOutput matching;
    private final Execution run;

    /** The build's columns, and then those of its keys that are not plain columns. */
    private final Function<Batch, List<Vector>> kept;

    private final List<Type> keptTypes;
    private final List<Integer> keptKeys = new ArrayList<>();

    /** @param columns those of the node's row type that the operator gives */
    public JoinOperator(
            Join node,
            boolean buildLeft,
            List<Operator> inputs,
            List<Integer> columns,
            RunExpressions expressions,
            Execution run) {
        RelNode buildNode = node.getInput(buildLeft ? 0 : 1);
        JoinCondition condition = JoinCondition.of(node, buildLeft);
        this.run = run;
        probe = inputs.get(buildLeft ? 1 : 0);
        build = inputs.get(buildLeft ? 0 : 1);
        probeTypes = Vectors.types(RunExpressions.rowType(node.getInput(buildLeft ? 1 : 0)));
        buildTypes = Vectors.types(RunExpressions.rowType(buildNode));
        keys = condition.keys();
        probeKeys = expressions.projection(
                keys.stream().map(JoinCondition.Key::probe).toList(), probeTypes.size());
        output = columns.stream()
                .map(column -> !buildLeft
                        ? column
                        : column < buildTypes.size() ? column + probeTypes.size() : column - buildTypes.size())
                .toList();
        matching = new JoinOutput(
                JoinShape.of(node.getJoinType(), buildLeft),
                JoinOutput.Residual.of(condition.residual(), expressions),
                output,
                UnaryOperator.identity(),
                rows -> alone(rows, 0));
        List<RexNode> keptColumns = new ArrayList<>(SqlTypes.REX_BUILDER.identityProjects(buildNode.getRowType()));
        for (JoinCondition.Key key : keys) {
            int column = KeyFilters.columnOf(key.build());
            keptKeys.add(column < 0 ? keptColumns.size() : column);
            if (column < 0) {
                keptColumns.add(key.build());
            }
        }
        kept = expressions.projection(keptColumns, buildTypes.size());
        keptTypes = keptColumns.stream()
                .map(column -> SqlTypes.toIceberg(column.getType()))
                .toList();
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        // A filter rejects NULL too, so it does no harm that dropping a row may leave its partner unmatched.
        List<KeyFilter> probeFilters = KeyFilters.forInput(
                filters, column -> output.get(column) < probeTypes.size() ? output.get(column) : -1);
        List<KeyFilter> buildFilters = Vectors.join(
                KeyFilters.forInput(filters, column -> output.get(column) - probeTypes.size()),
                KeyFilters.forInput(probeFilters, this::equalBuildColumn));
        MemoryAccount memory = run.account("a join");
        Source<Part> buildParts =
                Operator.eachBatch(build.parts(buildFilters), batch -> Vectors.batch(kept.apply(batch), batch.size()));
        Batch keptRows = RowBuffer.collect(buildParts, keptTypes, memory, run);
        Batch rows = Vectors.batch(keptRows.columns().subList(0, buildTypes.size()), keptRows.size());
        BuildSide side = new BuildSide(rows, Vectors.select(keptRows.columns(), keptKeys), keys, memory, run);
        boolean[] matched = matching.shape().build() == JoinShape.Alone.NONE ? null : memory.booleans(rows.size());
        Source<Part> joined = Operator.expandEachBatch(
                probeParts(side, rows.size(), probeFilters),
                batch -> new JoinProbe(
                        matching,
                        batch,
                        side.find(probeKeys.apply(batch), batch.size()),
                        side.partners(),
                        matched,
                        run));
        TrackedParts parts = new TrackedParts(joined, memory, run);
        return matched == null
                ? parts
                : parts.endingWith(() -> buildRowsAlone(rows, side.partners().sizes(), matched));
    }

    private int equalBuildColumn(int probeColumn) {
        return keys.stream()
                .filter(key -> KeyFilters.columnOf(key.probe()) == probeColumn)
                .mapToInt(key -> KeyFilters.columnOf(key.build()))
                .max()
                .orElse(-1);
    }

    private Source<Part> probeParts(BuildSide side, int buildRows, List<KeyFilter> inherited) {
        if (matching.shape().probe() == JoinShape.Alone.UNMATCHED) {
            return probe.parts(inherited);
        }
        if (buildRows == 0 || side.hasNoKey()) {
            return Sources.empty();
        }
        List<KeyFilter> filters = new ArrayList<>(inherited);
        for (int key = 0; key < keys.size(); key++) {
            int column = KeyFilters.columnOf(keys.get(key).probe());
            KeyFilter filter = column < 0 ? null : side.filter(key, column);
            if (filter != null) {
                filters.add(filter);
            }
        }
        return probe.parts(filters);
    }

    private Source<Batch> buildRowsAlone(Batch rows, RowSizes sizes, boolean[] matched) {
        return Sources.steps(rows.size(), Batch.PREFERRED_ROWS)
                .flatMap(from -> {
                    int[] chosen = IntStream.range(from, Math.min(rows.size(), from + Batch.PREFERRED_ROWS))
                            .filter(row -> matching.shape().build().includes(matched[row]))
                            .toArray();
                    return sizes.gather(rows, position -> chosen[position], 0, chosen.length, run);
                })
                .map(batch -> alone(batch, probeTypes.size()));
    }

    /** The output for rows of the side whose columns begin at that number, with NULL for the other side's. */
    private Batch alone(Batch rows, int firstColumn) {
        List<Type> types = Vectors.join(probeTypes, buildTypes);
        List<Vector> columns = new ArrayList<>();
        for (int column : output) {
            boolean own = column >= firstColumn
                    && column < firstColumn + rows.columns().size();
            columns.add(
                    own ? rows.column(column - firstColumn) : Vector.constant(types.get(column), null, rows.size()));
        }
        return Vectors.batch(columns, rows.size());
    }
}
