package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.spill.SpilledRows;
import org.apache.nifi.processors.iceberg.sql.operator.key.RowSorter;
import org.apache.nifi.processors.iceberg.sql.operator.key.SortKey;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.ScanNode.Part;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.VectorCopies;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Workspace;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted runs in which no two rows tie. It reads on in whichever run ends earliest until it has a chunk, and takes from
 * all runs the rows that nothing unread can precede. Sorting those is faster than comparing row by row, and any thread can do it.
 */
final class RunMerger implements Source<Part> {
    private final List<SortKey> keys;
    private final long from;
    private final long to;
    private final Workspace space;
    private final MemoryAccount memory;
    private final long chunkBytes;
    private final List<RunCursor> cursors;

    /** The runs that have more blocks, by the last row that is loaded. */
    private final PriorityQueue<RunCursor> unread;

    private long position;

    private record Slice(Batch batch, int from, int to) {}

    private static final class RunCursor {
        private final SpilledRows run;
        private final Iterator<SpillFile.Block> blocks;
        private final Deque<Batch> loaded = new ArrayDeque<>();
        private Batch latest;
        private int offset;

        RunCursor(SpilledRows run) {
            this.run = run;
            this.blocks = run.blocks().iterator();
            this.latest = run.read(blocks.next());
            loaded.add(latest);
        }
    }

    private RunMerger(List<SpilledRows> runs, List<SortKey> keys, long from, long to, Workspace space) {
        this.keys = keys;
        this.from = from;
        this.to = to;
        this.space = space;
        this.chunkBytes = space.chunkBytes();
        this.memory = space.memory().child();
        memory.reserve(blockBytes(runs) + chunkBytes);
        this.cursors = runs.stream().map(RunCursor::new).toList();
        this.unread = new PriorityQueue<>((left, right) ->
                SortKey.compare(keys, left.latest, left.latest.size() - 1, right.latest, right.latest.size() - 1));
        cursors.stream().filter(cursor -> cursor.blocks.hasNext()).forEach(unread::add);
    }

    /** The rows at the positions {@code from} up to {@code to}. Runs that are too many to hold a block of each are merged first. */
    static Source<Part> merge(List<SpilledRows> runs, List<SortKey> keys, long from, long to, Workspace space) {
        long room = space.capacity() / 3;
        Deque<SpilledRows> left = new ArrayDeque<>(runs);
        while (left.size() > 2 && blockBytes(left) > room) {
            List<SpilledRows> some = new ArrayList<>(List.of(left.remove(), left.remove()));
            while (left.size() > 1
                    && blockBytes(some) + left.element().largestBlockBytes() <= room
                    && blockBytes(left) > room) {
                some.add(left.remove());
            }
            SpilledRows merged = new SpilledRows(space.file(), some.getFirst().type());
            Sources.forEach(space.run().inOrder(new RunMerger(some, keys, 0, to, space)), merged::add);
            left.add(merged);
        }
        return new RunMerger(List.copyOf(left), keys, from, to, space);
    }

    private static long blockBytes(Collection<SpilledRows> runs) {
        return runs.stream().mapToLong(SpilledRows::largestBlockBytes).sum();
    }

    @Override
    public @Nullable Part next() {
        while (position < to) {
            List<Slice> slices = nextSlices();
            if (slices.isEmpty()) {
                return null;
            }
            long first = position;
            position += slices.stream()
                    .mapToLong(slice -> slice.to() - slice.from())
                    .sum();
            if (position > from) {
                int start = (int) Math.max(0, from - first);
                int end = (int) (Math.min(to, position) - first);
                return () -> sort(slices, start, end);
            }
        }
        return null;
    }

    private List<Slice> nextSlices() {
        // Nothing of the earliest run is left, so it must be read on before any row can be taken.
        for (long bytes = 0;
                !unread.isEmpty()
                        && (bytes < chunkBytes || unread.element().loaded.isEmpty()); ) {
            space.check();
            RunCursor earliest = unread.remove();
            earliest.latest = earliest.run.read(earliest.blocks.next());
            earliest.loaded.add(earliest.latest);
            bytes += earliest.latest.bytes();
            if (earliest.blocks.hasNext()) {
                unread.add(earliest);
            }
        }
        Batch bound = unread.isEmpty() ? null : unread.element().latest;
        List<Slice> slices = new ArrayList<>();
        for (RunCursor cursor : cursors) {
            for (Batch batch = cursor.loaded.peek(); batch != null; batch = cursor.loaded.peek()) {
                int end = bound == null ? batch.size() : endAt(bound, batch, cursor.offset);
                if (end > cursor.offset) {
                    slices.add(new Slice(batch, cursor.offset, end));
                }
                cursor.offset = end < batch.size() ? end : 0;
                if (end < batch.size()) {
                    break;
                }
                cursor.loaded.remove();
            }
        }
        return slices;
    }

    /** The first row of the batch that comes after the bound's last. */
    private int endAt(Batch bound, Batch batch, int first) {
        int low = first;
        int high = batch.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (SortKey.compare(keys, batch, middle, bound, bound.size() - 1) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private Source<Batch> sort(List<Slice> slices, int start, int end) {
        MemoryAccount own = space.memory().child();
        List<Batch> pieces = slices.stream()
                .map(slice -> slice.batch().slice(slice.from(), slice.to()))
                .toList();
        slices.clear();
        own.reserve(pieces.stream().mapToLong(Batch::bytes).sum());
        Batch rows = pieces.size() == 1 ? pieces.getFirst() : VectorCopies.concatenate(pieces);
        int[] order = RowSorter.sort(rows, keys, own, space);
        return Sources.whenClosed(
                new RowSizes(rows.columns()).gather(rows, at -> order[at], start, end, space), own::close);
    }

    @Override
    public void close() {
        memory.close();
    }
}
