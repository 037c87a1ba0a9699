package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.Closeable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Opens row groups one after the other, and plans the requests for their bytes. Small row groups are fetched together,
 * with neighbouring chunks in one request. A row group larger than the window is streamed, each chunk in as many parts as
 * make one part of every chunk fit. Nothing is shared between slices, so none ever waits for another's memory.
 */
final class RowGroups implements Closeable {
    private static final int SMALLEST_PART = 64 << 10;
    private static final int LARGEST_MERGED_REQUEST = 4 * ReadLimits.MEGABYTE;
    /** Larger arrays are no faster to fill, and G1 collects them at great cost in a small heap. */
    private static final int LARGEST_LOCAL_READ = 448 << 10;

    private static final int LARGEST_REMOTE_GAP = 128 << 10;

    private final FileBytes bytes;
    private final Deque<RowGroup> unplanned;
    private final long window;
    private final PageDecompressor decompressor = new PageDecompressor();
    private final List<ChunkInput> unfetched = new ArrayList<>();
    private Deque<Open> current = new ArrayDeque<>();
    private Deque<Open> prefetched = new ArrayDeque<>();

    record Open(long firstRow, long rowCount, Map<List<String>, ChunkPages> chunks) {
        ChunkPages pages(List<String> path) {
            return Objects.requireNonNull(chunks.get(path));
        }
    }

    RowGroups(FileBytes bytes, List<RowGroup> groups, long window) {
        this.bytes = bytes;
        this.unplanned = new ArrayDeque<>(groups);
        this.window = window;
    }

    @Nullable
    Open next() {
        if (current.isEmpty() && !(prefetched.isEmpty() && unplanned.isEmpty())) {
            // A streamed row group prefetches within itself, and so leaves no room for its successor.
            boolean streamed = prefetched.isEmpty() && !fitsWindow(unplanned.getFirst());
            current = prefetched.isEmpty() ? planWindow() : prefetched;
            prefetched = streamed || unplanned.isEmpty() || !fitsWindow(unplanned.getFirst())
                    ? new ArrayDeque<>()
                    : planWindow();
            fetchPlanned();
        }
        return current.poll();
    }

    /** Plans the first window, unless it is streamed, and returns how many bytes it takes. */
    long planFirst() {
        if (unplanned.isEmpty() || !fitsWindow(unplanned.getFirst())) {
            return 0;
        }
        prefetched = planWindow();
        return unfetched.stream()
                .map(ChunkInput::nextRange)
                .flatMap(Optional::stream)
                .distinct()
                .mapToLong(FileBytes.Range::size)
                .sum();
    }

    void fetchPlanned() {
        unfetched.forEach(ChunkInput::prefetch);
        unfetched.clear();
    }

    private boolean fitsWindow(RowGroup group) {
        return group.compressedBytes() <= window;
    }

    private Deque<Open> planWindow() {
        Deque<Open> planned = new ArrayDeque<>();
        List<ChunkInput> inputs = new ArrayList<>();
        long total = 0;
        do {
            RowGroup group = unplanned.remove();
            total += group.compressedBytes();
            Map<List<String>, ChunkPages> chunks = new HashMap<>();
            group.chunks().forEach((path, chunk) -> {
                ChunkInput input = inputOf(chunk);
                inputs.add(input);
                chunks.put(path, new ChunkPages(chunk, input, decompressor));
            });
            planned.add(new Open(group.firstRow(), group.rowCount(), chunks));
        } while (!unplanned.isEmpty() && total + unplanned.getFirst().compressedBytes() <= window);
        inputs.sort(Comparator.comparingLong(ChunkInput::start));
        assignRanges(inputs, Math.max(1, Math.ceilDiv(total, window)), window - total);
        unfetched.addAll(inputs);
        return planned;
    }

    private ChunkInput inputOf(ColumnChunkMetaData chunk) {
        if (chunk.getStartingPos() < 0
                || chunk.getTotalSize() < 0
                || chunk.getTotalSize() > bytes.length() - chunk.getStartingPos()) {
            throw IcebergReadException.data("column " + chunk.getPath().toDotString() + " lies outside the file");
        }
        return new ChunkInput(chunk.getStartingPos(), chunk.getStartingPos() + chunk.getTotalSize());
    }

    /** @param spare what the window has left for the gaps between chunks */
    private void assignRanges(List<ChunkInput> inputs, long parts, long spare) {
        long gapBudget = bytes.isRemote() ? Math.max(0, spare) : 0;
        List<ChunkInput> merged = new ArrayList<>();
        for (ChunkInput input : inputs) {
            long partSize = Math.clamp(
                    Math.ceilDiv(input.end() - input.start(), parts),
                    SMALLEST_PART,
                    bytes.isRemote() ? Long.MAX_VALUE : LARGEST_LOCAL_READ);
            if (partSize < input.end() - input.start()) {
                for (long start = input.start(); start < input.end(); start += partSize) {
                    int size = (int) Math.min(partSize, input.end() - start);
                    input.add(bytes.new Range(start, size), 0, size);
                }
                continue;
            }
            if (!merged.isEmpty()) {
                long gap = input.start() - merged.getLast().end();
                if (gap < 0
                        || gap > Math.min(gapBudget, LARGEST_REMOTE_GAP)
                        || input.end() - merged.getFirst().start()
                                > (bytes.isRemote() ? LARGEST_MERGED_REQUEST : LARGEST_LOCAL_READ)) {
                    shareRange(merged);
                    merged.clear();
                } else {
                    gapBudget -= gap;
                }
            }
            merged.add(input);
        }
        if (!merged.isEmpty()) {
            shareRange(merged);
        }
    }

    private void shareRange(List<ChunkInput> neighbours) {
        long start = neighbours.getFirst().start();
        FileBytes.Range range = bytes.new Range(start, neighbours.getLast().end() - start);
        neighbours.forEach(input -> input.add(range, (int) (input.start() - start), (int) (input.end() - start)));
    }

    @Override
    public void close() {
        decompressor.close();
    }
}
