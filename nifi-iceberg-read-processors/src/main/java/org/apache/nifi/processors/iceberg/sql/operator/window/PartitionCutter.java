package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.PeekingSource;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Cuts sorted rows that stream by into sets of whole partitions. A partition that is larger than a chunk goes to disk by itself. */
final class PartitionCutter implements Source<PartitionCutter.Cut> {
    private final PeekingSource<Batch> sorted;
    private final WindowDefinition window;
    private final Workspace space;
    private final long chunkBytes;

    /** @param space holds the rows */
    record Cut(Supplier<WindowRows> rows, Workspace space) {}

    PartitionCutter(Source<Batch> sorted, WindowDefinition window, Workspace space) {
        this.sorted = new PeekingSource<>(sorted);
        this.window = window;
        this.space = space;
        this.chunkBytes = space.chunkBytes() / 2;
    }

    @Override
    public @Nullable Cut next() {
        Workspace own = space.child();
        List<Batch> pieces = new ArrayList<>();
        while (sorted.peek() != null && own.memory().bytes() < chunkBytes) {
            pieces.add(Objects.requireNonNull(sorted.next()));
            own.memory().reserve(1 + pieces.getLast().bytes());
        }
        if (pieces.isEmpty()) {
            return null;
        }
        Batch first = pieces.getFirst();
        Batch last = pieces.getLast();
        // The last partition goes on into the rows that follow.
        long rest = 0;
        for (Batch more = takeRestOf(last); more != null; more = takeRestOf(last)) {
            pieces.add(more);
            rest += more.bytes() + 1;
            own.memory().reserve(more.bytes());
            if (rest > chunkBytes) {
                return spill(pieces, last, own);
            }
        }
        Batch rows = pieces.size() == 1 ? first : VectorCopies.concatenate(pieces);
        return new Cut(
                () -> new WindowRows(
                        WindowRows.inMemory(rows, Vectors.range(0, rows.size()), 0),
                        rows.size(),
                        new RowSizes(rows.columns()).largestRow(),
                        window,
                        own),
                own);
    }

    /** The next rows if they belong to the partition of the batch's last row. */
    private @Nullable Batch takeRestOf(Batch last) {
        Batch next = sorted.peek();
        if (next == null) {
            return null;
        }
        int low = 0;
        int high = next.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (SortKey.compare(window.partitionKeys(), next, middle, last, last.size() - 1) == 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == next.size()) {
            return sorted.next();
        }
        sorted.putBack(next.slice(low, next.size()));
        return low == 0 ? null : next.slice(0, low);
    }

    private Cut spill(List<Batch> pieces, Batch last, Workspace own) {
        SpilledRows rows = new SpilledRows(own.file(), last.type());
        long[] largestRow = {0};
        Sources.forEach(
                Sources.<Batch>concat(List.of(() -> Source.of(pieces), () -> Sources.generate(() -> takeRestOf(last)))),
                batch -> {
                    RowSizes sizes = new RowSizes(batch.columns());
                    largestRow[0] = Math.max(largestRow[0], sizes.largestRow());
                    rows.add(batch, sizes, Vectors.range(0, batch.size()), 0, batch.size());
                });
        own.memory().resize(0);
        if (rows.size() > Integer.MAX_VALUE - Batch.PREFERRED_ROWS) {
            throw IcebergReadException.unsupported("A partition of a window has more than 2 billion rows");
        }
        return new Cut(
                () -> new WindowRows(
                        new SpilledPartition(rows, own.memory()), (int) rows.size(), largestRow[0], window, own),
                own);
    }

    @Override
    public void close() {
        sorted.close();
    }
}
