package org.apache.nifi.processors.iceberg.lookup;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Makes segments, by an external merge sort on the hashes of the keys. */
final class SegmentSorter {
    private static final long RUN_BYTES = 12 << 20;
    private static final int SORTING_BYTES_PER_ROW = 20;
    private static final int MOST_MERGED = 128;

    private final LookupLayout layout;
    private final SegmentStore store;
    private final Resources resources;

    SegmentSorter(LookupLayout layout, SegmentStore store, Resources resources) {
        this.layout = layout;
        this.store = store;
        this.resources = resources;
    }

    /** @param rows of the stored type. Those with a NULL in their key are left out, since nothing finds them. */
    Segment sort(Source<Batch> rows) {
        long runBytes = Math.min(RUN_BYTES, resources.memory().limit() / 8);
        Deque<Segment> runs = new ArrayDeque<>();
        try (MemoryAccount held = resources.memory().essential("sorting a lookup table")) {
            List<Batch> batches = new ArrayList<>();
            for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
                resources.check();
                held.reserve(batch.bytes() + (long) SORTING_BYTES_PER_ROW * batch.size());
                batches.add(batch);
                if (held.bytes() >= runBytes) {
                    runs.add(sortInHeap(batches));
                    batches.clear();
                    held.releaseAll();
                }
            }
            runs.add(sortInHeap(batches));
        }
        while (runs.size() > 1) {
            List<Segment> some = Stream.generate(runs::remove)
                    .limit(Math.min(runs.size(), MOST_MERGED))
                    .toList();
            runs.add(merge(some));
            some.forEach(Segment::close);
        }
        return runs.remove();
    }

    private Segment sortInHeap(List<Batch> batches) {
        int total = batches.stream().mapToInt(Batch::size).sum();
        long[] order = new long[total];
        Batch[] batchOf = new Batch[total];
        int[] rowOf = new int[total];
        int kept = 0;
        for (Batch batch : batches) {
            List<Vector> columns = layout.keyColumns(batch);
            RowKeys keys = new RowKeys(columns);
            for (int row = 0; row < batch.size(); row++) {
                if (!hasNull(columns, row)) {
                    int length = keys.encode(row);
                    order[kept] = (long) LookupLayout.hash(keys.buffer(), length) << Integer.SIZE | kept;
                    batchOf[kept] = batch;
                    rowOf[kept++] = row;
                }
            }
        }
        Arrays.sort(order, 0, kept);
        SegmentWriter writer = new SegmentWriter(layout, store, resources.memory());
        for (int position = 0; position < kept; position++) {
            int entry = (int) order[position];
            writer.add((int) (order[position] >> Integer.SIZE), batchOf[entry], rowOf[entry]);
        }
        return writer.finish();
    }

    private static boolean hasNull(List<Vector> columns, int row) {
        for (Vector column : columns) {
            if (column.isNull(row)) {
                return true;
            }
        }
        return false;
    }

    /** The inputs stay open. */
    Segment merge(List<Segment> segments) {
        try (MemoryAccount chunks = resources.memory().essential("merging a lookup table")) {
            chunks.reserve((long) SegmentWriter.CHUNK_BYTES * segments.size());
            SegmentWriter writer = new SegmentWriter(layout, store, resources.memory());
            PriorityQueue<Head> heads =
                    new PriorityQueue<>((first, second) -> Integer.compare(first.hash, second.hash));
            segments.stream()
                    .map(segment -> new Head(segment.pages()))
                    .filter(Head::advance)
                    .forEach(heads::add);
            for (Head head = heads.poll(); head != null; head = heads.poll()) {
                writer.add(head.hash, Objects.requireNonNull(head.rows), head.row);
                if (head.advance()) {
                    heads.add(head);
                }
            }
            return writer.finish();
        }
    }

    /** The next row of one segment. */
    private final class Head {
        private final Source<Page> pages;
        private @Nullable Page page;
        private @Nullable Batch rows;
        private int row;
        private int hash;

        Head(Source<Page> pages) {
            this.pages = pages;
        }

        boolean advance() {
            if (page == null || ++row == page.size()) {
                resources.check();
                page = pages.next();
                if (page == null) {
                    return false;
                }
                rows = page.rows(layout.stored);
                row = 0;
            }
            hash = page.hash(row);
            return true;
        }
    }
}
