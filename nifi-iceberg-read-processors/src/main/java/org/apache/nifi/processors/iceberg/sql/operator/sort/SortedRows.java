package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Operator;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** The result of a stable sort, in memory if it fits and else in runs on disk. It lasts as long as its workspace. */
public sealed interface SortedRows {
    /** Beyond this, dropping the rows that cannot be in the limit saves nothing. */
    long MOST_TOP_ROWS = 1 << 26;

    /** The rows at the positions {@code from} up to {@code to}. It is asked once. */
    Source<Part> parts(long from, long to);

    /** @param limit no later position will be asked for */
    static SortedRows of(Source<Part> parts, List<Type> types, List<SortKey> keys, long limit, Workspace space) {
        boolean top = limit <= MOST_TOP_ROWS;
        List<SortKey> total = Vectors.join(keys, List.of(SortKey.ascending(types.size())));
        List<SortBuffer> buffers = space.run().drain(parts, () -> new SortBuffer(types, keys, limit, top, space));
        if (buffers.stream().anyMatch(buffer -> !buffer.runs().isEmpty())) {
            space.run().forEach(buffers, SortBuffer::spill);
            return new OnDisk(
                    buffers.stream().flatMap(buffer -> buffer.runs().stream()).toList(), total, space);
        }
        Batch rows = RowBuffer.join(
                buffers.stream().map(SortBuffer::buffer).toList(),
                top ? SortBuffer.withSequence(types) : types,
                space.memory(),
                space);
        int[] order = RowSorter.sortInParallel(rows, top ? total : keys, space.memory(), space.run());
        return new InMemory(Vectors.batch(rows.columns().subList(0, types.size()), rows.size()), order, space);
    }

    /** @param order the batch's row at each position */
    record InMemory(Batch rows, int[] order, Cancellation cancellation) implements SortedRows {
        /** Gathering misses the cache at every value, so it is worth several threads. */
        @Override
        public Source<Part> parts(long from, long to) {
            int first = (int) Math.min(from, order.length);
            int end = (int) Math.min(to, order.length);
            RowSizes sizes = new RowSizes(rows.columns());
            int step = 4 * Batch.PREFERRED_ROWS;
            return Sources.steps(end - first, step).<Part>map(offset -> {
                int start = first + offset;
                return () -> sizes.gather(
                        rows, position -> order[position], start, start + Math.min(step, end - start), cancellation);
            });
        }
    }

    /** @param keys the last is the sequence number that the runs have as an added column */
    record OnDisk(List<SpilledRows> runs, List<SortKey> keys, Workspace space) implements SortedRows {
        @Override
        public Source<Part> parts(long from, long to) {
            return Operator.eachBatch(
                    RunMerger.merge(runs, keys, from, to, space),
                    batch -> Vectors.batch(
                            batch.columns().subList(0, batch.columns().size() - 1), batch.size()));
        }
    }
}
