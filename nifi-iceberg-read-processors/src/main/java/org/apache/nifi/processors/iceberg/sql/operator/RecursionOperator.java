package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedBytes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.HeldRows;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.Recursion;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** WITH RECURSIVE. It gives each round's rows as they come, so a LIMIT above it ends a recursion that has no end of its own. */
final class RecursionOperator implements Operator {
    private final Recursion node;
    private final Operator seed;
    private final Operator step;
    private final Function<Batch, List<Vector>> toWorkType;
    private final Execution run;
    private final AtomicReference<HeldRows> work = new AtomicReference<>();

    /** @param step makes the operator of the later rounds, given that of the work table */
    RecursionOperator(
            Recursion node, Operator seed, UnaryOperator<Operator> step, RunExpressions expressions, Execution run) {
        this.node = node;
        this.seed = seed;
        this.run = run;
        AtomicReference<HeldRows> last = work;
        this.step = step.apply(filters -> Objects.requireNonNull(last.get()).parts());
        this.toWorkType = expressions.projection(
                node.workType().getFieldList().stream()
                        .map(column -> RunExpressions.as(column.getType(), PlanNodes.column(node, column.getIndex())))
                        .toList(),
                PlanNodes.width(node));
        if (!node.keepsRepeats()) {
            Vectors.types(RunExpressions.rowType(node)).forEach(OrderedBytes::requireComparable);
        }
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Source.of(List.<Part>of(Rounds::new));
    }

    private final class Rounds implements Source<Batch> {
        private final Workspace space = run.workspace("a recursive query");
        private final @Nullable KeyTable seen = node.keepsRepeats()
                ? null
                : new KeyTable(Vectors.types(RunExpressions.rowType(node)), KeyTable.Keys.ANY, space.memory());
        private Source<Batch> round = seed.parts(List.of()).flatMap(Part::open);
        private HeldRows gained = new HeldRows(space.child());
        private @Nullable HeldRows read;
        private int rounds;

        @Override
        public @Nullable Batch next() {
            while (true) {
                space.check();
                Batch batch = round.next();
                if (batch == null && gained.isEmpty()) {
                    return null;
                }
                Batch fresh = batch == null ? null : unseen(batch);
                if (fresh != null) {
                    gained.accept(Vectors.batch(toWorkType.apply(fresh), fresh.size()), 0);
                    return fresh;
                }
                if (batch == null) {
                    beginRound();
                }
            }
        }

        private void beginRound() {
            if (++rounds > QueryLimits.ROUNDS) {
                throw IcebergReadException.data(String.format(
                        Locale.ROOT,
                        "A recursive query still gives rows after %,d rounds. Give it a condition that ends it, or UNION if its rows form a cycle",
                        QueryLimits.ROUNDS));
            }
            round.close();
            if (read != null) {
                read.close();
            }
            read = gained;
            work.set(gained);
            gained = new HeldRows(space.child());
            round = step.parts(List.of()).flatMap(Part::open);
        }

        private @Nullable Batch unseen(Batch batch) {
            if (seen == null) {
                return batch;
            }
            int known = seen.size();
            int[] rows = seen.add(batch.columns());
            int count = 0;
            for (int row = 0; row < batch.size(); row++) {
                if (rows[row] == known + count) {
                    rows[count++] = row;
                }
            }
            return Vectors.keep(batch, rows, count);
        }

        @Override
        public void close() {
            try (space) {
                round.close();
            }
        }
    }
}
