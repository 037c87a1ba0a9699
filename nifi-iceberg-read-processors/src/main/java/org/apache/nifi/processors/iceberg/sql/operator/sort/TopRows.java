package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowSizes;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first rows of an order among those that one thread sees. When it has twice as many it drops the rest, and from
 * then on turns away each row that does not come before the last that it kept.
 */
final class TopRows implements Execution.Sink {
    private final List<Type> types;
    private final List<SortKey> keys;
    private final int limit;
    private final MemoryAccount parent;
    private final Cancellation cancellation;
    private MemoryAccount memory;
    private RowBuffer buffer;
    private @Nullable Batch last;

    private TopRows(List<Type> types, List<SortKey> keys, int limit, MemoryAccount parent, Cancellation cancellation) {
        this.types = types;
        this.keys = keys;
        this.limit = limit;
        this.parent = parent;
        this.cancellation = cancellation;
        this.memory = parent.child();
        this.buffer = new RowBuffer(types, memory, cancellation);
    }

    /** Unsorted rows that include the first {@code limit}. An added column holds the number of each row's part. */
    static Batch collect(
            Source<Part> parts, List<Type> types, List<SortKey> keys, int limit, MemoryAccount memory, Execution run) {
        List<Type> numbered = Vectors.join(types, List.of(Types.IntegerType.get()));
        List<TopRows> threads = run.drain(parts, () -> new TopRows(numbered, keys, limit, memory, run));
        RowBuffer all = new RowBuffer(numbered, memory, run);
        threads.forEach(thread -> all.addAll(thread.buffer));
        return all.finish();
    }

    /** The keys that sort collected rows as one thread would have. */
    static List<SortKey> withPartLast(List<SortKey> keys, List<Type> types) {
        return Vectors.join(keys, List.of(SortKey.ascending(types.size())));
    }

    @Override
    public void accept(Batch batch, int part) {
        Batch candidates = last == null ? batch : before(last, batch);
        if (candidates == null) {
            return;
        }
        Vector number = Vector.constant(types.getLast(), part, candidates.size());
        buffer.add(Vectors.join(candidates.columns(), List.of(number)), candidates.size());
        if (buffer.size() >= 2L * limit) {
            dropTheRest();
        }
    }

    private @Nullable Batch before(Batch bound, Batch batch) {
        int[] rows = keys.getFirst().notAfter(batch, bound);
        int count = 0;
        for (int row : rows) {
            int order = 0;
            for (int next = 0; order == 0 && next < keys.size(); next++) {
                SortKey key = keys.get(next);
                order = key.compare(batch.column(key.column()), row, bound.column(key.column()), 0);
            }
            if (order < 0) {
                rows[count++] = row;
            }
        }
        return Vectors.keep(batch, rows, count);
    }

    private void dropTheRest() {
        try (MemoryAccount old = memory) {
            Batch rows = buffer.finish();
            int[] order = RowSorter.sort(rows, keys, old, cancellation);
            memory = parent.child();
            buffer = new RowBuffer(types, memory, cancellation);
            try (Source<Batch> kept =
                    new RowSizes(rows.columns()).gather(rows, position -> order[position], 0, limit, cancellation)) {
                for (Batch batch = kept.next(); batch != null; batch = kept.next()) {
                    buffer.add(batch.columns(), batch.size());
                }
            }
            RowBuffer lastRow = new RowBuffer(types, memory, cancellation);
            lastRow.add(Vectors.take(rows.columns(), new int[] {order[limit - 1]}, 1), 1);
            last = lastRow.finish();
        }
    }
}
