package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.operator.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Some whole partitions of a window's sorted input. A position counts from their first row. */
final class WindowRows {
    private final Batch batch;
    private final int[] order;
    private final int first;
    private final int size;
    private final MemoryAccount memory;
    private final Cancellation cancellation;
    private final Runs partitions;
    private final Runs peers;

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
        partitions = new Runs(size, memory);
        peers = new Runs(size, memory);
        for (int position = 0; position < size; position++) {
            checkAt(position);
            boolean newPartition = position == 0 || differ(batch, partitionKeys, row(position - 1), row(position));
            partitions.add(position, newPartition);
            peers.add(position, newPartition || differ(batch, orderKeys, row(position - 1), row(position)));
        }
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
