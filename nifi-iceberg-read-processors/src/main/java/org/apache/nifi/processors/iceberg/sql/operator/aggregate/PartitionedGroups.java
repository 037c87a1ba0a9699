package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The groups of one key. Each thread adds rows to a table of its own, and when that is large empties it into tables that
 * all threads share, each for a partition of the keys. So many groups are held once, not once for each thread. When memory
 * is short the tables go to disk, and so do all that follow.
 */
final class PartitionedGroups {
    private static final int PARTITION_BITS = 5;
    private static final int GROUPS_WORTH_PARTITIONING = 1 << 14;
    private static final long LEAST_LOCAL_BYTES = 128 << 10;
    private static final long MOST_LOCAL_BYTES = 24 << 20;
    private static final long CACHED_LOCAL_BYTES = 2 << 20;
    private static final int ROWS_PER_GROUP_WORTH_A_LARGE_TABLE = 3;

    /** After a table that has combined almost nothing, so many only list their rows before one tries again. */
    private static final int UNCHECKED_TABLES = 15;

    private final List<Type> keyTypes;
    private final List<AggregateFunction> functions;
    private final long tableCount;
    private final boolean collects;
    private final boolean inOrder;
    private final Workspace space;
    private final MemoryAccount memory;
    private final List<Local> locals = new CopyOnWriteArrayList<>();

    /** Threads share it to merge into the partitions, and one takes it alone to spill them. */
    private final ReadWriteLock merging = new ReentrantReadWriteLock();

    private List<GroupTable> partitions = List.of();
    private int @Nullable [] partitionColumns;
    private volatile @Nullable SpilledGroups spilled;

    /**
     * @param tableCount how many tables the threads fill in all, for this key and for others
     * @param inOrder whether there is only one thread, whose table cannot be merged
     */
    PartitionedGroups(
            List<Type> keyTypes, List<AggregateFunction> functions, long tableCount, boolean inOrder, Workspace space) {
        this.keyTypes = keyTypes;
        this.functions = functions;
        this.tableCount = tableCount;
        this.collects = functions.stream().anyMatch(function -> function.keeps() != AggregateFunction.Keeps.STATE);
        this.inOrder = inOrder;
        this.space = space;
        this.memory = space.memory().child();
    }

    Local newLocal() {
        Local local = new Local();
        locals.add(local);
        return local;
    }

    /** The keys and results, once no thread adds rows any more. */
    List<Part> finish() {
        List<GroupTable> tables =
                new ArrayList<>(locals.stream().map(local -> local.table).toList());
        locals.clear();
        // Where one thread has met all the rows, its table need not be merged.
        tables.sort(Comparator.comparingInt(GroupTable::size).reversed());
        while (tables.size() > 1 && tables.getLast().size() == 0) {
            tables.removeLast().close();
        }
        if (tables.size() == 1 && partitions.isEmpty() && spilled == null) {
            partitions = tables;
        } else {
            if (spilled == null) {
                partitions(
                        tables.stream().anyMatch(table -> table.size() >= GROUPS_WORTH_PARTITIONING)
                                ? PARTITION_BITS
                                : 0);
            }
            space.run().forEach(tables, this::handOver);
        }
        if (spilled != null) {
            return spill().finish();
        }
        List<GroupTable> finished = partitions;
        partitions = List.of();
        // A part lets go of its table when it is opened, as the list of parts lives longer than the table's account.
        return finished.stream()
                .map(table -> new ArrayDeque<>(List.of(table)))
                .<Part>map(table -> () -> table.remove().results(space))
                .toList();
    }

    /** Whether these groups should go to disk. A table may double, and values are copied once more to give their result. */
    private boolean isShort(long localBytes) {
        long own = memory.bytes();
        boolean mayShrink = collects || !keyTypes.isEmpty();
        return mayShrink
                && own >= space.memory().bytes() / (2 * tableCount)
                && !space.mayTake(collects ? own : 2 * localBytes);
    }

    /** Moves the partitions to disk. */
    private SpilledGroups spill() {
        merging.writeLock().lock();
        try {
            SpilledGroups onDisk = spilled == null ? new SpilledGroups(keyTypes, functions, 0, space) : spilled;
            spilled = onDisk;
            onDisk.add(takePartitions());
            return onDisk;
        } finally {
            merging.writeLock().unlock();
        }
    }

    private synchronized List<GroupTable> takePartitions() {
        List<GroupTable> taken = partitions;
        partitions = List.of();
        return taken;
    }

    private synchronized List<GroupTable> partitions(int bits) {
        if (partitions.isEmpty()) {
            partitions = Stream.generate(() -> new GroupTable(keyTypes, functions, KeyTable.Keys.ANY, memory.child()))
                    .limit(1L << bits)
                    .toList();
        }
        return partitions;
    }

    /** The first table decides for all. */
    private synchronized int[] partitionColumns(GroupTable table) {
        if (partitionColumns == null) {
            partitionColumns = table.partitionColumns();
        }
        return partitionColumns;
    }

    /** Moves a thread's table into the partitions, or to disk. */
    private void handOver(GroupTable table) {
        GroupTable left = table;
        merging.readLock().lock();
        try {
            if (spilled == null) {
                left = empty(table);
            }
        } finally {
            merging.readLock().unlock();
        }
        if (left != null) {
            spill().add(List.of(left));
        }
    }

    /** Returns the groups for which the partitions had no room to grow, if there are any. */
    private @Nullable GroupTable empty(GroupTable table) {
        GroupTable overflow = null;
        List<GroupTable> targets = partitions(PARTITION_BITS);
        int bits = Integer.numberOfTrailingZeros(targets.size());
        int[][] pending = new int[targets.size()][Math.min(table.size(), Batch.PREFERRED_ROWS)];
        int[] counts = new int[targets.size()];
        int[] by = partitionColumns(table);
        try (table) {
            for (int first = 0; first < table.size(); first += Batch.PREFERRED_ROWS) {
                int[] groups = Vectors.range(first, Math.min(table.size(), first + Batch.PREFERRED_ROWS));
                int[] partitionOf = table.partitions(groups, by, bits);
                for (int i = 0; i < groups.length; i++) {
                    int partition = partitionOf[i];
                    pending[partition][counts[partition]++] = groups[i];
                    if (counts[partition] == pending[partition].length) {
                        overflow = merge(table, pending[partition], targets.get(partition), overflow);
                        counts[partition] = 0;
                    }
                }
            }
            for (int partition = 0; partition < counts.length; partition++) {
                overflow = merge(
                        table, Arrays.copyOf(pending[partition], counts[partition]), targets.get(partition), overflow);
            }
        }
        return overflow;
    }

    private @Nullable GroupTable merge(
            GroupTable source, int[] groups, GroupTable partition, @Nullable GroupTable overflow) {
        space.check();
        if (groups.length == 0) {
            return overflow;
        }
        if (overflow == null && (partition.bytes() < LEAST_LOCAL_BYTES || space.mayTake(2 * partition.bytes()))) {
            synchronized (partition) {
                partition.merge(source, groups);
            }
            return null;
        }
        GroupTable rest =
                overflow == null ? new GroupTable(keyTypes, functions, KeyTable.Keys.ANY, memory.child()) : overflow;
        rest.merge(source, groups);
        return rest;
    }

    /** One thread's table. */
    final class Local {
        private GroupTable table = newTable();
        private final long emptyBytes = table.bytes();
        private long mostBytes = MOST_LOCAL_BYTES;

        private int uncheckedLeft;

        private GroupTable newTable() {
            return new GroupTable(
                    keyTypes,
                    functions,
                    uncheckedLeft > 0 ? KeyTable.Keys.UNCHECKED : KeyTable.Keys.REPEATING,
                    memory.child());
        }

        /** The table for the next batch. */
        GroupTable table() {
            boolean isLarge = !inOrder
                    && !keyTypes.isEmpty()
                    && table.bytes() > LEAST_LOCAL_BYTES
                    && table.bytes() > localBytes();
            if (table.bytes() > emptyBytes && isShort(table.bytes())) {
                spill().add(List.of(table));
                uncheckedLeft = 0;
                table = newTable();
            } else if (isLarge) {
                // A table that combined few rows only passes them on, and the next does that faster within the cache.
                mostBytes = table.rowsTaken() < (long) ROWS_PER_GROUP_WORTH_A_LARGE_TABLE * table.size()
                        ? CACHED_LOCAL_BYTES
                        : MOST_LOCAL_BYTES;
                boolean combinesLittle = !collects && table.rowsTaken() < table.size() * 3L / 2;
                uncheckedLeft = uncheckedLeft > 0 ? uncheckedLeft - 1 : combinesLittle ? UNCHECKED_TABLES : 0;
                handOver(table);
                table = newTable();
            }
            return table;
        }

        /** A table that is emptied often saves no work, so the tables take more while the memory is free. */
        private long localBytes() {
            return Math.min(memory.room() / (4 * tableCount), mostBytes);
        }
    }
}
