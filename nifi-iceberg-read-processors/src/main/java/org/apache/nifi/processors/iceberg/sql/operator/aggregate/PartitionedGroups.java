package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;

/**
 * The groups of one key. Each thread adds rows to a table of its own, and when that is large empties it into tables that
 * all threads share, each for a partition of the keys. So many groups are held once, not once for each thread.
 */
final class PartitionedGroups {
    private static final int PARTITION_BITS = 5;
    private static final int GROUPS_WORTH_PARTITIONING = 1 << 14;

    private final List<Type> keyTypes;
    private final List<AggregateFunction> functions;
    private final LongSupplier localBytes;
    private final MemoryAccount memory;
    private final Execution run;
    private final List<Local> locals = new CopyOnWriteArrayList<>();
    private List<GroupTable> partitions = List.of();

    /** @param localBytes the size at which a thread empties its table */
    PartitionedGroups(
            List<Type> keyTypes,
            List<AggregateFunction> functions,
            LongSupplier localBytes,
            MemoryAccount memory,
            Execution run) {
        this.keyTypes = keyTypes;
        this.functions = functions;
        this.localBytes = localBytes;
        this.memory = memory;
        this.run = run;
    }

    Local newLocal() {
        Local local = new Local();
        locals.add(local);
        return local;
    }

    /** The keys and results, once no thread adds rows any more. */
    List<Part> finish() {
        List<GroupTable> tables = locals.stream().map(local -> local.table).toList();
        locals.clear();
        if (tables.size() == 1 && partitions.isEmpty()) {
            partitions = tables;
        } else {
            partitions(
                    tables.stream().anyMatch(table -> table.size() >= GROUPS_WORTH_PARTITIONING) ? PARTITION_BITS : 0);
            run.forEach(tables, this::empty);
        }
        List<GroupTable> finished = partitions;
        partitions = List.of();
        // A part lets go of its table when it is opened, as the list of parts lives longer than the table's account.
        return finished.stream()
                .map(table -> new ArrayDeque<>(List.of(table)))
                .<Part>map(table -> () -> table.remove().results(run))
                .toList();
    }

    private synchronized List<GroupTable> partitions(int bits) {
        if (partitions.isEmpty()) {
            partitions = Stream.generate(() -> new GroupTable(keyTypes, functions, false, memory.child()))
                    .limit(1L << bits)
                    .toList();
        }
        return partitions;
    }

    private void empty(GroupTable table) {
        List<GroupTable> targets = partitions(PARTITION_BITS);
        int bits = Integer.numberOfTrailingZeros(targets.size());
        int[][] pending = new int[targets.size()][Math.min(table.size(), Batch.PREFERRED_ROWS)];
        int[] counts = new int[targets.size()];
        try (table) {
            for (int group = 0; group < table.size(); group++) {
                int partition = table.partition(group, bits);
                pending[partition][counts[partition]++] = group;
                if (counts[partition] == pending[partition].length) {
                    merge(table, pending[partition], targets.get(partition));
                    counts[partition] = 0;
                }
            }
            for (int partition = 0; partition < counts.length; partition++) {
                merge(table, Arrays.copyOf(pending[partition], counts[partition]), targets.get(partition));
            }
        }
    }

    private void merge(GroupTable source, int[] groups, GroupTable target) {
        run.check();
        if (groups.length > 0) {
            synchronized (target) {
                target.merge(source, groups);
            }
        }
    }

    /** One thread's table. */
    final class Local {
        private GroupTable table = newTable();

        private GroupTable newTable() {
            return new GroupTable(keyTypes, functions, true, memory.child());
        }

        /** The table for the next batch. */
        GroupTable table() {
            if (table.bytes() > localBytes.getAsLong() && !keyTypes.isEmpty()) {
                empty(table);
                table = newTable();
            }
            return table;
        }
    }
}
