package org.apache.nifi.processors.iceberg.spill;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;

/** Some blocks of rows in a file that may hold others too. Safe for several threads. */
public final class SpilledRows {
    /** Blocks are read whole, and a merge holds one of each run. */
    private static final long BLOCK_BYTES = 64 << 10;

    private final SpillFile file;
    private final Types.StructType type;
    private final List<SpillFile.Block> blocks = new ArrayList<>();
    private long rows;
    private long heapBytes;
    private long largestBlock;

    public SpilledRows(SpillFile file, Types.StructType type) {
        this.file = file;
        this.type = type;
    }

    public void add(Batch batch) {
        add(
                batch,
                new RowSizes(batch.columns()),
                IntStream.range(0, batch.size()).toArray(),
                0,
                batch.size());
    }

    /** Adds the rows of the measured batch at the positions {@code from} up to {@code to}. */
    public void add(Batch batch, RowSizes sizes, int[] order, int from, int to) {
        for (int start = from; start < to; ) {
            int end = start;
            long bytes = 0;
            if (sizes.isLarge()) {
                while (end < to && bytes < BLOCK_BYTES) {
                    bytes += sizes.of(order[end++]);
                }
            } else {
                end += Math.min(to - start, Math.clamp(BLOCK_BYTES / sizes.mean(), 1, Batch.PREFERRED_ROWS));
                bytes = sizes.mean() * (end - start);
            }
            add(file.write(batch, order, start, end), bytes);
            start = end;
        }
    }

    private synchronized void add(SpillFile.Block block, long bytes) {
        blocks.add(block);
        rows += block.rows();
        heapBytes += bytes;
        largestBlock = Math.max(largestBlock, bytes);
    }

    public Types.StructType type() {
        return type;
    }

    public synchronized long size() {
        return rows;
    }

    /** About how much heap all the rows would take. */
    public synchronized long heapBytes() {
        return heapBytes;
    }

    public synchronized long largestBlockBytes() {
        return largestBlock;
    }

    public synchronized List<SpillFile.Block> blocks() {
        return List.copyOf(blocks);
    }

    public Batch read(SpillFile.Block block) {
        return file.read(block, type);
    }

    /** The rows so far, in the order in which they were added. */
    public Source<Batch> read(Cancellation cancellation) {
        return Source.<SpillFile.Block>of(blocks()).map(block -> {
            cancellation.check();
            return read(block);
        });
    }
}
