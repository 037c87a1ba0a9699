package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.key.OrderedLongs;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.TrackedParts;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.sql.plan.RankLimit;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/**
 * Drops a row once enough others of its partition have come strictly before it in the first key of the order. Each thread knows
 * only the rows that it has seen, and forgets them when they take too much memory, so nothing is ever spilled.
 */
public final class RankLimitOperator implements Operator {
    private static final long MOST_BYTES = 64 << 20;

    /** By then it has shown whether partitions have several rows. */
    private static final long TRIAL_BYTES = 16 << 20;

    private final Operator input;
    private final RankLimit node;
    private final List<Type> keyTypes;
    private final SortKey order;
    private final Execution run;

    private RankLimitOperator(Operator input, RankLimit node, List<Type> keyTypes, SortKey order, Execution run) {
        this.input = input;
        this.node = node;
        this.keyTypes = keyTypes;
        this.order = order;
        this.run = run;
    }

    public static Operator of(RankLimit node, Operator input, Execution run) {
        List<Type> types = Vectors.types(RunExpressions.rowType(node));
        List<Type> keyTypes = Vectors.select(types, node.partitionKeys());
        SortKey order = SortKey.of(node.order(), types).getFirst();
        return OrderedLongs.fit(types.get(order.column()))
                ? new RankLimitOperator(input, node, keyTypes, order, run)
                : input;
    }

    @Override
    public Source<Part> parts(List<KeyFilter> filters) {
        Source<Part> parts = input.parts(filters);
        Workspace space = run.workspace("the first rows of each partition");
        return new TrackedParts(Operator.eachBatch(parts, new LeaderPool(space)::among), space);
    }

    /** Lends each batch some leaders, for as long as they repay their memory. */
    private final class LeaderPool {
        private final Workspace space;
        private final Deque<Leaders> idle = new ConcurrentLinkedDeque<>();
        private volatile boolean useless;

        LeaderPool(Workspace space) {
            this.space = space;
        }

        @Nullable
        Batch among(Batch batch) {
            Leaders leaders = take(batch.size());
            if (leaders == null) {
                return batch;
            }
            Batch kept = leaders.among(batch);
            giveBack(leaders);
            return kept;
        }

        private @Nullable Leaders take(int rows) {
            Leaders known = idle.poll();
            long bytes = known == null ? 0 : known.memory.bytes();
            // Its arrays may double, and take a new partition for each row.
            if (!useless && space.mayTake(2 * (bytes + (long) Long.BYTES * node.ranks() * rows))) {
                return known == null ? new Leaders(space.memory().child()) : known;
            }
            if (known != null) {
                known.memory.close();
            }
            return null;
        }

        private void giveBack(Leaders leaders) {
            boolean paysOff = leaders.rowsDropped > leaders.rowsSeen / 16;
            if (leaders.memory.bytes() < (paysOff ? MOST_BYTES : TRIAL_BYTES)) {
                idle.push(leaders);
                return;
            }
            leaders.memory.close();
            if (!paysOff) {
                useless = true;
            }
        }
    }

    /** The first values of each partition so far. For one thread at a time. */
    private final class Leaders {
        private final MemoryAccount memory;
        private final @Nullable KeyTable partitions;
        private final int ranks = node.ranks();

        /** Each partition's, in order. */
        private long[] words = {};

        private long rowsSeen;
        private long rowsDropped;

        Leaders(MemoryAccount memory) {
            this.memory = memory;
            this.partitions = keyTypes.isEmpty() ? null : new KeyTable(keyTypes, KeyTable.Keys.REPEATING, memory);
        }

        @Nullable
        Batch among(Batch batch) {
            int size = batch.size();
            int[] numbers = partitions == null
                    ? new int[size]
                    : partitions.add(Vectors.select(batch.columns(), node.partitionKeys()));
            int known = words.length;
            words = memory.grow(words, (long) ranks * (partitions == null ? 1 : partitions.capacity()));
            Arrays.fill(words, known, words.length, Long.MAX_VALUE);
            long[] values = inOrder(batch.column(order.column()));
            for (int row = 0; row < size; row++) {
                offer(numbers[row] * ranks, values[row]);
            }
            int[] rows = new int[size];
            int count = 0;
            for (int row = 0; row < size; row++) {
                rows[count] = row;
                count += values[row] <= words[numbers[row] * ranks + ranks - 1] ? 1 : 0;
            }
            rowsSeen += size;
            rowsDropped += size - count;
            return Vectors.keep(batch, rows, count);
        }

        private void offer(int first, long value) {
            int position = first + ranks - 1;
            for (; position > first && value < words[position - 1]; position--) {
                words[position] = words[position - 1];
            }
            words[position] = Math.min(value, words[position]);
        }

        /** NULL ties with the value at its end of the order, which only keeps more rows. */
        private long[] inOrder(Vector column) {
            long[] plain = OrderedLongs.of(column);
            long inversion = order.descending() ? -1 : 0;
            long ofNull = order.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
            long[] values = new long[column.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = column.isNull(row) ? ofNull : plain[row] ^ inversion;
            }
            return values;
        }
    }
}
