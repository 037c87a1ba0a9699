package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one thread has for a sort. When memory is short it writes them to disk as a sorted run.
 *
 * <p>With a limit it keeps only the first rows. When it has twice as many it drops the rest, and from then on turns away each row
 * that does not come before the last that it kept.
 */
final class SortBuffer implements Execution.Sink {
    /** For the order, the words that are sorted, and the sequence. */
    private static final long SORTING_BYTES_PER_ROW = 20;

    private static final int ROW_BITS = 36;

    private final List<Type> types;
    private final List<SortKey> keys;
    private final long limit;
    private final boolean numbered;
    private final Workspace space;
    private final List<SpilledRows> runs = new ArrayList<>();

    /** The sequence number and the size of each batch in a buffer that is not numbered. */
    private final List<long[]> ranges = new ArrayList<>();

    private MemoryAccount memory;
    private RowBuffer buffer;
    private long seen;
    private @Nullable Batch last;

    /** @param numbered whether rows have their place in the input as a last column from the start, as a limit needs */
    SortBuffer(List<Type> types, List<SortKey> keys, long limit, boolean numbered, Workspace space) {
        this.types = numbered ? withSequence(types) : types;
        this.keys = keys;
        this.limit = limit;
        this.numbered = numbered;
        this.space = space;
        this.memory = space.memory().child();
        this.buffer = new RowBuffer(this.types, memory, space);
    }

    static List<Type> withSequence(List<Type> types) {
        return Vectors.join(types, List.of(Types.LongType.get()));
    }

    RowBuffer buffer() {
        return buffer;
    }

    List<SpilledRows> runs() {
        return runs;
    }

    @Override
    public void accept(Batch batch, int part) {
        Batch candidates = last == null ? batch : before(last, batch);
        if (candidates == null) {
            return;
        }
        long sorting = buffer.finishingBytes() + SORTING_BYTES_PER_ROW * buffer.size();
        if (!space.mayTake(candidates.bytes() + space.run().parallelism() * sorting)
                && memory.bytes() > space.leastBytes() / 2) {
            spill();
        }
        long first = (long) part << ROW_BITS | seen;
        seen += candidates.size();
        if (numbered) {
            Vector sequence = sequence(List.of(new long[] {first, candidates.size()}), candidates.size());
            buffer.add(Vectors.join(candidates.columns(), List.of(sequence)), candidates.size());
        } else {
            ranges.add(new long[] {first, candidates.size()});
            buffer.accept(candidates, part);
        }
        if (numbered && buffer.size() / 2 >= limit) {
            dropTheRest();
        }
    }

    private static Vector sequence(List<long[]> ranges, int rows) {
        long[] numbers = new long[rows];
        int row = 0;
        for (long[] range : ranges) {
            for (int offset = 0; offset < range[1]; offset++) {
                numbers[row++] = range[0] + offset;
            }
        }
        return new LongVector(Types.LongType.get(), rows, null, numbers);
    }

    private @Nullable Batch before(Batch bound, Batch batch) {
        int[] rows = keys.getFirst().notAfter(batch, bound);
        int count = 0;
        for (int row : rows) {
            if (SortKey.compare(keys, batch, row, bound, 0) < 0) {
                rows[count++] = row;
            }
        }
        return Vectors.keep(batch, rows, count);
    }

    private Batch finish() {
        Batch rows = buffer.finish();
        memory = space.memory().child();
        buffer = new RowBuffer(types, memory, space);
        return rows;
    }

    private void dropTheRest() {
        try (MemoryAccount old = memory) {
            Batch rows = finish();
            int[] order = RowSorter.sort(rows, keys, old, space);
            Sources.forEach(
                    new RowSizes(rows.columns()).gather(rows, position -> order[position], 0, (int) limit, space),
                    batch -> buffer.add(batch.columns(), batch.size()));
            last = VectorCopies.concatenate(List.of(rows.take(new int[] {order[(int) limit - 1]}, 1)));
        }
    }

    /** Writes the rows as a run, with their sequence numbers. */
    void spill() {
        if (buffer.size() == 0) {
            return;
        }
        try (MemoryAccount old = memory) {
            Batch rows = finish();
            int[] order = RowSorter.sort(rows, keys, old, space);
            if (!numbered) {
                old.reserve((long) Long.BYTES * rows.size());
                rows = Vectors.batch(Vectors.join(rows.columns(), List.of(sequence(ranges, rows.size()))), rows.size());
                ranges.clear();
            }
            SpilledRows run = new SpilledRows(space.file(), rows.type());
            run.add(rows, new RowSizes(rows.columns()), order, 0, (int) Math.min(limit, order.length));
            runs.add(run);
        }
    }
}
