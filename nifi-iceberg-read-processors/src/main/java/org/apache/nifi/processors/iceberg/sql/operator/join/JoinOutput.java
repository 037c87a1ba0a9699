package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.jspecify.annotations.Nullable;

/**
 * How probe rows and their possible partners become a join's output. Columns are numbered as the probe's followed by the
 * build's.
 *
 * @param paired the columns that {@code finishPairs} is given
 * @param finishProbe makes the output for probe rows that come out alone
 */
record JoinOutput(
        JoinShape shape,
        @Nullable Residual residual,
        List<Integer> paired,
        UnaryOperator<Batch> finishPairs,
        UnaryOperator<Batch> finishProbe) {

    /** The probe's columns that are copied for each pair. A list that is being unnested seldom is. */
    List<Vector> repeated(Batch probe) {
        return Stream.concat(paired.stream(), residual == null ? Stream.empty() : residual.columns().stream())
                .filter(column -> column < probe.columns().size())
                .distinct()
                .map(probe::column)
                .toList();
    }

    /** The condition that a pair must meet besides having equal keys, on the columns that it reads. */
    record Residual(List<Integer> columns, Function<Batch, int[]> test) {
        static @Nullable Residual of(@Nullable RexNode condition, RunExpressions expressions) {
            if (condition == null) {
                return null;
            }
            List<Integer> columns = RelOptUtil.InputFinder.bits(condition).asList();
            return new Residual(
                    columns,
                    expressions.condition(RunExpressions.renumber(condition, columns::indexOf), columns.size()));
        }
    }
}
