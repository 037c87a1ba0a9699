package org.apache.nifi.processors.iceberg.sql.operator.join;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Runs a subquery once for each row of the left input. This is for what the planner could not turn into a join. */
public final class CorrelateOperator implements Operator {
    private final Operator left;
    private final Operator right;
    private final Types.StructType type;
    private final List<Type> rightTypes;
    private final JoinShape shape;
    private final Execution run;
    private final AtomicReference<Batch> outerRow = new AtomicReference<>();

    /** @param subquery makes the right side's operator, given expressions that know the left row */
    public CorrelateOperator(
            Correlate node,
            Operator left,
            Function<RunExpressions, Operator> subquery,
            RunExpressions expressions,
            Execution run) {
        this.left = left;
        this.type = RunExpressions.rowType(node);
        this.shape = JoinShape.of(node.getJoinType(), false);
        this.rightTypes = shape.pairs() ? Vectors.types(RunExpressions.rowType(node.getRight())) : List.of();
        this.run = run;
        AtomicReference<Batch> row = outerRow;
        this.right = subquery.apply(expressions.with(node.getCorrelationId(), () -> Objects.requireNonNull(row.get())));
    }

    /** One part, since the subquery has one left row at a time. */
    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Source.of(List.<Part>of(() -> {
            Source<Batch> pieces = run.inOrder(left.parts(List.of()))
                    .flatMap(batch -> Sources.steps(batch.size(), 1).flatMap(row -> join(batch.slice(row, row + 1))));
            return Sources.whenClosed(Sources.generate(() -> fill(pieces)), pieces::close);
        }));
    }

    private @Nullable Batch fill(Source<Batch> pieces) {
        BatchBuilder rows = new BatchBuilder(type, 1);
        while (rows.size() < Batch.PREFERRED_ROWS / 4 && rows.bytes() < RowSizes.BATCH_BYTES) {
            Batch piece = pieces.next();
            if (piece == null) {
                break;
            }
            for (int row = 0; row < piece.size(); row++) {
                rows.append(piece, row);
            }
        }
        return rows.size() == 0 ? null : rows.build();
    }

    private Source<Batch> join(Batch row) {
        run.check();
        outerRow.set(row);
        Source<Batch> results = right.parts(List.of()).flatMap(Part::open);
        Batch alone = Vectors.batch(Vectors.join(row.columns(), Vectors.nulls(rightTypes, 1)), 1);
        if (!shape.pairs()) {
            try (results) {
                return shape.probe().includes(results.next() != null) ? Source.of(List.of(alone)) : Sources.empty();
            }
        }
        AtomicBoolean matched = new AtomicBoolean();
        List<Integer> columns = IntStream.range(0, type.fields().size()).boxed().toList();
        JoinOutput pairs = new JoinOutput(
                JoinShape.of(JoinRelType.INNER, false),
                null,
                columns,
                UnaryOperator.identity(),
                UnaryOperator.identity());
        Part paired = () -> results.flatMap(batch -> {
            matched.set(true);
            return new JoinProbe(
                    pairs,
                    row,
                    new int[1],
                    new BuildRowsByKey(batch.columns(), new int[] {0, batch.size()}, null),
                    null,
                    run);
        });
        Part unpaired = () -> shape.probe().includes(matched.get()) ? Source.of(List.of(alone)) : Sources.empty();
        return Source.of(List.of(paired, unpaired)).flatMap(Part::open);
    }
}
