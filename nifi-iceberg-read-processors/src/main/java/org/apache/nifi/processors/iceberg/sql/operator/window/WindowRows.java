package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Some whole partitions of a window's sorted input. A position counts from their first row. */
final class WindowRows {
    private final Batch batch;
    private final int[] order;
    private final int first;
    private final int size;
    private final MemoryAccount memory;
    private final Cancellation cancellation;
    private final Runs partitions;
    private final List<SortKey> orderKeys;
    private @Nullable Runs peers;

    /** @param order the batch's rows in order, of which these are the ones from {@code from} up to {@code to} */
    WindowRows(
            Batch batch,
            int[] order,
            int from,
            int to,
            List<SortKey> partitionKeys,
            List<SortKey> orderKeys,
            MemoryAccount memory,
            Cancellation cancellation) {
        this.batch = batch;
        this.order = order;
        this.first = from;
        this.size = to - from;
        this.memory = memory;
        this.cancellation = cancellation;
        this.orderKeys = orderKeys;
        partitions = runs(partitionKeys, position -> position == 0);
    }

    private Runs runs(List<SortKey> keys, IntPredicate alwaysStarts) {
        Runs runs = new Runs(size, memory);
        for (int position = 0; position < size; position++) {
            checkAt(position);
            runs.add(position, alwaysStarts.test(position) || differ(batch, keys, row(position - 1), row(position)));
        }
        return runs;
    }

    static boolean differ(Batch batch, List<SortKey> keys, int row, int other) {
        for (SortKey key : keys) {
            if (key.compare(batch.column(key.column()), row, batch.column(key.column()), other) != 0) {
                return true;
            }
        }
        return false;
    }

    /** For loops over all positions. */
    void checkAt(int position) {
        if (position % Batch.PREFERRED_ROWS == 0) {
            cancellation.check();
        }
    }

    Batch batch() {
        return batch;
    }

    int size() {
        return size;
    }

    /** The batch's row at a position. */
    int row(int position) {
        return order[first + position];
    }

    int[] rows(int from, int to) {
        return Arrays.copyOfRange(order, first + from, first + to);
    }

    Runs partitions() {
        return partitions;
    }

    /** The rows of a partition that its ORDER BY does not tell apart. */
    Runs peers() {
        if (peers == null) {
            peers = runs(orderKeys, position -> partitions.start(position) == position);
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

    /** Divides the positions into consecutive runs. */
    static final class Runs {
        private final int[] numbers;
        private final int[] starts;
        private int count;

        private Runs(int size, MemoryAccount memory) {
            numbers = memory.ints(size);
            starts = memory.ints(size + 1L);
        }

        private void add(int position, boolean startsRun) {
            count += startsRun ? 1 : 0;
            numbers[position] = count - 1;
            starts[count] = position + 1;
        }

        int number(int position) {
            return numbers[position];
        }

        int start(int position) {
            return starts[numbers[position]];
        }

        int end(int position) {
            return starts[numbers[position] + 1];
        }
    }
}
