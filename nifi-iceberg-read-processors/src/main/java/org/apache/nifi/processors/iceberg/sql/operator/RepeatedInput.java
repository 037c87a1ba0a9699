package org.apache.nifi.processors.iceberg.sql.operator;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** An input that gives the same rows several times, as to each outer row of a correlated subquery. It is read only once if it is small enough. */
final class RepeatedInput implements Operator {
    private static final long SHARE_OF_MEMORY = 8;
    private static final int BATCHES_PER_PART = 64;

    private final Operator input;
    private final List<Type> types;
    private final Execution run;
    private volatile boolean tried;
    private @Nullable List<Batch> kept;

    RepeatedInput(Operator input, List<Type> types, Execution run) {
        this.input = input;
        this.types = types;
        this.run = run;
    }

    /** The same, but for a reader with key filters that comes first, since those may spare it most of the input. */
    Operator unlessFiltered() {
        return filters -> tried || filters.isEmpty() ? parts(filters) : input.parts(filters);
    }

    @Override
    public synchronized Source<Part> parts(List<KeyFilter> filters) {
        if (!tried) {
            tried = true;
            kept = read();
        }
        List<Batch> batches = kept;
        return batches == null
                ? input.parts(filters)
                : Operator.inParts(batches, BATCHES_PER_PART, batch -> batch, run);
    }

    private @Nullable List<Batch> read() {
        MemoryAccount memory = run.workspace("rows that are read several times").memory();
        List<Batch> copies = new ArrayList<>();
        try (Source<Batch> batches = run.inOrder(input.parts(List.of()))) {
            for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
                // A batch without columns takes some room too.
                memory.reserve(Long.SIZE);
                if (memory.bytes() + batch.bytes() > memory.mostRoom() / SHARE_OF_MEMORY
                        || !memory.hasRoom(batch.bytes())) {
                    memory.close();
                    return null;
                }
                RowBuffer copy = new RowBuffer(types, memory, run);
                copy.add(batch.columns(), batch.size());
                copies.add(copy.finish());
            }
        }
        return copies;
    }
}
