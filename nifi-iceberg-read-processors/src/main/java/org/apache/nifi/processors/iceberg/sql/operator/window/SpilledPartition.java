package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;

/** A window's partition on disk. It keeps the blocks that it read last, since frames move through it slowly. */
final class SpilledPartition implements WindowRows.Store {
    private static final long KEPT_BYTES = 4 << 20;

    private final SpilledRows rows;
    private final List<SpillFile.Block> blocks;
    private final int[] starts;
    private final long mostKept;
    private final LinkedHashMap<Integer, Batch> kept = new LinkedHashMap<>(16, 0.75f, true);

    SpilledPartition(SpilledRows rows, MemoryAccount memory) {
        this.rows = rows;
        this.blocks = rows.blocks();
        this.starts = memory.ints(blocks.size() + 1L);
        for (int block = 0; block < blocks.size(); block++) {
            starts[block + 1] = starts[block] + blocks.get(block).rows();
        }
        this.mostKept = Math.max(1, KEPT_BYTES / Math.max(1, rows.largestBlockBytes()));
        memory.reserve(Math.min(rows.heapBytes(), mostKept * rows.largestBlockBytes()));
    }

    @Override
    public List<Vector> take(List<Integer> columns, int[] positions, int count) {
        List<Batch> pieces = new ArrayList<>();
        int[] within = new int[count];
        for (int done = 0; done < count || pieces.isEmpty(); ) {
            int found = count == 0 ? 0 : Arrays.binarySearch(starts, positions[done]);
            int block = found >= 0 ? found : -found - 2;
            int taken = 0;
            while (done < count && positions[done] >= starts[block] && positions[done] < starts[block + 1]) {
                within[taken++] = positions[done++] - starts[block];
            }
            pieces.add(Vectors.batch(
                    Vectors.take(Vectors.select(block(block).columns(), columns), within, taken), taken));
        }
        return new ArrayList<>((pieces.size() == 1 ? pieces.getFirst() : VectorCopies.concatenate(pieces)).columns());
    }

    private Batch block(int number) {
        Batch batch = kept.computeIfAbsent(number, unused -> rows.read(blocks.get(number)));
        if (kept.size() > mostKept) {
            kept.pollFirstEntry();
        }
        return batch;
    }
}
