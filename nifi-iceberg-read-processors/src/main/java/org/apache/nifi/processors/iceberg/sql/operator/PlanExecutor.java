package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ExecutionContext;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Runs a tree of Calcite's core nodes. It keeps nothing in them, so runs can share a plan. */
public final class PlanExecutor {
    /** Makes a join keep its left input in memory, and not its right. */
    public static final RelHint BUILD_LEFT = RelHint.builder("BUILD_LEFT").build();

    private PlanExecutor() {}

    /**
     * Refuses at once a plan that it cannot run, and reads nothing before rows are asked for. The batches have the
     * columns of the plan's row type, under names and ids that mean nothing.
     */
    public static Source<Batch> execute(RelNode plan, ExecutionContext context) {
        Execution run = new Execution(context.resources(), context.memory());
        Operator root = new Operators(run, context).of(plan);
        Source<Batch> rows = Source.of(List.of(root)).flatMap(operator -> run.inOrder(operator.parts(List.of())));
        return new Source<>() {
            @Override
            public @Nullable Batch next() {
                run.check();
                return rows.next();
            }

            @Override
            public void close() {
                run.close();
                rows.close();
            }
        };
    }
}
