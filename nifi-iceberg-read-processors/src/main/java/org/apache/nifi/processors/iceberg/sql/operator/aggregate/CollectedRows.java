package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** An aggregate that needs all of a group's rows, in order. It keeps them, and sorts them by group at the end. */
final class CollectedRows implements Accumulator {
    private final List<SortKey> order;
    private final OrderedAggregate summary;
    private final MemoryAccount memory;
    private final Cancellation cancellation;
    private final RowBuffer buffer;
    private int groupCount;
    private @Nullable Batch rows;
    private int[] sorted = {};
    private int[] offsets = {};

    /** @param order by the positions of arguments; rows that tie stay as they came */
    CollectedRows(
            List<Type> arguments,
            List<SortKey> order,
            OrderedAggregate summary,
            MemoryAccount memory,
            Cancellation cancellation) {
        this.order = Vectors.join(List.of(SortKey.ascending(arguments.size())), order);
        this.summary = summary;
        this.memory = memory;
        this.cancellation = cancellation;
        this.buffer = new RowBuffer(Vectors.join(arguments, List.of(Types.IntegerType.get())), memory, cancellation);
    }

    @Override
    public void grow(int groups) {
        groupCount = Math.max(groupCount, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> arguments, int size) {
        Vector numbers = Vectors.ofInts(groups, size);
        int[] kept = IntStream.range(0, size)
                .filter(row -> summary.takes(arguments, row))
                .toArray();
        buffer.add(Vectors.take(Vectors.join(arguments, List.of(numbers)), kept, kept.length), kept.length);
    }

    @Override
    public void merge(Accumulator source, int[] from, int[] into, int count) {
        throw new IllegalStateException("Collected rows are read in order, by one thread");
    }

    @Override
    public Vector results(int from, int to) {
        if (rows == null) {
            rows = buffer.finish();
            sorted = RowSorter.sort(rows, order, memory, cancellation);
            offsets = memory.ints(groupCount + 1L);
            long[] groups = ((LongVector) rows.columns().getLast()).values();
            for (int row = 0; row < rows.size(); row++) {
                offsets[(int) groups[row] + 1]++;
            }
            for (int group = 0; group < groupCount; group++) {
                offsets[group + 1] += offsets[group];
            }
            // The results can be as large as the rows.
            memory.reserve(rows.bytes());
        }
        int[] ranges = Arrays.stream(offsets, from, to + 1)
                .map(offset -> offset - offsets[from])
                .toArray();
        int[] taken = Arrays.copyOfRange(sorted, offsets[from], offsets[to]);
        return summary.of(
                Vectors.take(rows.columns().subList(0, rows.columns().size() - 1), taken, taken.length), ranges);
    }
}
