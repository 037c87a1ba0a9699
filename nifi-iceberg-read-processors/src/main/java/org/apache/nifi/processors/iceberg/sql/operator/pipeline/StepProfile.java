package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** What one step of a plan has done, for EXPLAIN ANALYZE. Safe for several threads. */
public final class StepProfile {
    private static final double NANOS_PER_MILLISECOND = 1e6;

    private final LongAdder rows = new LongAdder();
    private final LongAdder nanos = new LongAdder();
    private final LongAdder spilled = new LongAdder();
    private final List<MemoryAccount> accounts = new CopyOnWriteArrayList<>();

    /** @param step makes the operator, on a part of the run that is its own */
    public Operator measure(Execution run, Function<Execution, Operator> step) {
        Execution own = run.part(spilled::add);
        accounts.add(own.memory());
        Operator operator = step.apply(own);
        return filters -> timed(() -> operator.parts(filters))
                .<Part>map(part -> part.through(() -> {
                    Source<Batch> batches = timed(part::open);
                    return Sources.whenClosed(
                                    Sources.generate(() -> this.<@Nullable Batch>timed(batches::next)), batches::close)
                            .map(batch -> {
                                rows.add(batch.size());
                                return batch;
                            });
                }));
    }

    private <T extends @Nullable Object> T timed(Supplier<T> work) {
        long started = System.nanoTime();
        try {
            return work.get();
        } finally {
            nanos.add(System.nanoTime() - started);
        }
    }

    public long rows() {
        return rows.sum();
    }

    /** With the steps below it, and added up over the threads that read its parts. */
    public double milliseconds() {
        return Math.round(nanos.doubleValue() / NANOS_PER_MILLISECOND * 10) / 10.0;
    }

    public long mostBytes() {
        return accounts.stream().mapToLong(MemoryAccount::mostBytes).sum();
    }

    public long spilledBytes() {
        return spilled.sum();
    }
}
