package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/**
 * Some whole partitions of a window's sorted input, in memory or on disk. A position counts from their first row. Functions work
 * on a page of positions at a time, and hold no more than a few bits for each of the others.
 */
final class WindowRows {
    private final Store store;
    private final int size;
    private final int pageRows;
    private final MemoryAccount memory;
    private final Cancellation cancellation;
    private final PositionSet partitions;
    private final List<SortKey> orderKeys;
    private @Nullable PositionSet peers;

    @FunctionalInterface
    interface Store {
        /** Some columns of the rows at the first {@code count} of the positions, which are no more than a page. */
        List<Vector> take(List<Integer> columns, int[] positions, int count);
    }

    WindowRows(Store store, int size, long largestRow, WindowDefinition window, Workspace space) {
        this.store = store;
        this.size = size;
        this.pageRows = Math.clamp(RowSizes.BATCH_BYTES / Math.max(1, largestRow), 1, Batch.PREFERRED_ROWS);
        this.memory = space.memory();
        this.cancellation = space;
        this.orderKeys = window.orderKeys();
        partitions = starts(window.partitionKeys(), position -> position == 0);
    }

    /** @param order the batch's rows in order, of which the first position has the one at {@code first} */
    static Store inMemory(Batch batch, int[] order, int first) {
        return (columns, positions, count) -> {
            int[] rows = new int[count];
            Arrays.setAll(rows, i -> order[first + positions[i]]);
            return Vectors.take(Vectors.select(batch.columns(), columns), rows, count);
        };
    }

    private PositionSet starts(List<SortKey> keys, IntPredicate alwaysStarts) {
        PositionSet starts = new PositionSet(size, memory);
        List<Integer> columns = keys.stream().map(SortKey::column).toList();
        List<SortKey> taken = IntStream.range(0, keys.size())
                .mapToObj(key -> keys.get(key).at(key))
                .toList();
        starts.add(0);
        forEachPage((from, to) -> {
            int first = Math.max(0, from - 1);
            Batch rows = take(keys.isEmpty() ? List.of() : columns, Vectors.range(first, to), to - first);
            for (int position = first + 1; position < to; position++) {
                if (alwaysStarts.test(position)
                        || SortKey.compare(taken, rows, position - first - 1, rows, position - first) != 0) {
                    starts.add(position);
                }
            }
        });
        return starts.finish();
    }

    @FunctionalInterface
    interface PageAction {
        void accept(int from, int to);
    }

    void forEachPage(PageAction action) {
        for (int from = 0; from < size; from = pageEnd(from)) {
            cancellation.check();
            action.accept(from, pageEnd(from));
        }
    }

    int pageRows() {
        return pageRows;
    }

    int pageEnd(int from) {
        return from + Math.min(pageRows, size - from);
    }

    int size() {
        return size;
    }

    Batch take(List<Integer> columns, int[] positions, int count) {
        return Vectors.batch(columns.isEmpty() ? List.of() : store.take(columns, positions, count), count);
    }

    /** The positions at which partitions start. */
    PositionSet partitions() {
        return partitions;
    }

    /** Those at which rows start that the window's ORDER BY does not tell apart. */
    PositionSet peers() {
        if (peers == null) {
            peers = starts(orderKeys, partitions::contains);
        }
        return peers;
    }

    /** Released once these rows have been given out. */
    MemoryAccount memory() {
        return memory;
    }

    Cancellation cancellation() {
        return cancellation;
    }
}
