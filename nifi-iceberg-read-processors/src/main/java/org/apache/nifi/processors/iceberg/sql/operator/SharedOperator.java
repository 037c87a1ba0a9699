package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.HeldRows;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;

/** Reads its input once, for whichever reader comes first, and holds the rows until the run ends. */
final class SharedOperator implements Operator {
    private final FutureTask<HeldRows> rows;
    private final Execution run;

    SharedOperator(Operator input, Execution run) {
        this.run = run;
        this.rows = new FutureTask<>(() -> {
            HeldRows held = new HeldRows(run.workspace("a query that is used several times"));
            run.drain(input.parts(List.of()), () -> held);
            return held;
        });
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        return Workers.join(rows, run).parts();
    }
}
