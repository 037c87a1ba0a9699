package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;

/** Rows on disk, divided by the hash of a key, so that equal keys of any two with the same layout meet. Safe for several threads. */
public final class HashPartitions {
    private static final long LEAST_BLOCK_BYTES = 16 << 10;
    private static final int MOST_PARTITIONS = 256;
    private static final int FEWEST_PARTITIONS = 4;

    private final Layout layout;
    private final Workspace space;
    private List<SpilledRows> partitions = List.of();

    /** @param level how often the rows have been divided before, each time by another hash */
    public record Layout(int count, int level) {
        /** As many partitions as still get blocks of a useful size. */
        public static Layout of(Workspace space, int level) {
            return new Layout(
                    Math.clamp(space.chunkBytes() / LEAST_BLOCK_BYTES, FEWEST_PARTITIONS, MOST_PARTITIONS), level);
        }

        /** The partition of each row. NULL equals NULL, NaN equals NaN, and the two zeros are equal. */
        public int[] of(List<Vector> keys, int rows) {
            long[] hashes = new long[rows];
            Arrays.fill(hashes, HashSlots.mix(0, level + 2L));
            for (Vector key : keys) {
                Vector flat = key.type().isNestedType() ? OrderedBytes.of(key) : key;
                for (int row = 0; row < rows; row++) {
                    hashes[row] = HashSlots.mix(hashes[row], flat.isNull(row) ? KeyColumn.NULL : word(flat, row));
                }
            }
            int[] partitions = new int[rows];
            Arrays.setAll(partitions, row ->
                    (int) (Integer.toUnsignedLong(HashSlots.finish(hashes[row])) * count >>> Integer.SIZE));
            return partitions;
        }

        private static long word(Vector key, int row) {
            if (key instanceof BytesVector bytes) {
                return BytesTable.hash(bytes.data(), bytes.start(row), bytes.length(row));
            }
            return key instanceof WideDecimalVector wide ? wide.values()[row].longValue() : OrderedLongs.of(key, row);
        }
    }

    public HashPartitions(Layout layout, Workspace space) {
        this.layout = layout;
        this.space = space;
    }

    private synchronized List<SpilledRows> partitions(Types.StructType type) {
        if (partitions.isEmpty()) {
            partitions = Stream.generate(() -> new SpilledRows(space.file(), type))
                    .limit(layout.count())
                    .toList();
        }
        return partitions;
    }

    /** Some of the partitions, together. */
    public synchronized Section section(List<Integer> numbers) {
        return new Section(partitions.isEmpty() ? List.of() : Vectors.select(partitions, numbers));
    }

    /** The rows of some partitions. */
    public record Section(List<SpilledRows> partitions) {
        public long size() {
            return partitions.stream().mapToLong(SpilledRows::size).sum();
        }

        public long heapBytes() {
            return partitions.stream().mapToLong(SpilledRows::heapBytes).sum();
        }

        /** The same batches each time. Within a partition, the rows of one writer keep their order. */
        public Source<Batch> read(Cancellation cancellation) {
            return Source.<SpilledRows>of(partitions).flatMap(rows -> rows.read(cancellation));
        }
    }

    /** Collects one thread's rows until there are enough to give each partition a block. */
    public final class Writer {
        private final MemoryAccount memory = space.memory().child();
        private final long capacity = space.chunkBytes();
        private final List<Batch> batches = new ArrayList<>();
        private final List<int[]> targets = new ArrayList<>();

        /** @param partitionOfRow as {@link Layout#of} gives it, or any for a row that need meet no other */
        public void add(Batch batch, int[] partitionOfRow) {
            // Once as they came, and once joined.
            memory.reserve(2 * (batch.bytes() + (long) Integer.BYTES * batch.size()));
            batches.add(batch.detached());
            targets.add(partitionOfRow);
            if (memory.bytes() >= 2 * capacity) {
                flush();
            }
        }

        public void flush() {
            if (batches.isEmpty()) {
                return;
            }
            space.check();
            Batch rows = batches.size() == 1 ? batches.getFirst() : VectorCopies.concatenate(batches);
            batches.clear();
            int[] ends = new int[layout.count() + 1];
            for (int[] some : targets) {
                for (int partition : some) {
                    ends[partition + 1]++;
                }
            }
            for (int partition = 1; partition < ends.length; partition++) {
                ends[partition] += ends[partition - 1];
            }
            int[] order = new int[rows.size()];
            int row = 0;
            for (int[] some : targets) {
                for (int partition : some) {
                    order[ends[partition]++] = row++;
                }
            }
            targets.clear();
            RowSizes sizes = new RowSizes(rows.columns());
            List<SpilledRows> all = partitions(rows.type());
            for (int partition = 0; partition < all.size(); partition++) {
                all.get(partition).add(rows, sizes, order, partition == 0 ? 0 : ends[partition - 1], ends[partition]);
            }
            memory.resize(0);
        }
    }
}
