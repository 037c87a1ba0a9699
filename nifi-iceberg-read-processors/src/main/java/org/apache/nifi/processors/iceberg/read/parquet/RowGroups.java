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
import java.util.stream.Collectors;
import org.apache.commons.lang3.Range;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Opens row groups one after the other, and plans the requests for their bytes. Small row groups are fetched together,
 * with neighbouring chunks in one request. A row group larger than the window is streamed, each chunk in as many parts as
 * make one part of every chunk fit. The window is as large as the budget can spare.
 */
final class RowGroups implements Closeable {
    static final int SMALLEST_PART = 64 << 10;

    /** The compressed bytes that are fetched in one go. Twice that is held while the next are prefetched. */
    private static final long LEAST_WINDOW = ReadLimits.MEGABYTE;

    private static final long LOCAL_WINDOW = 2L * ReadLimits.MEGABYTE;
    private static final long REMOTE_WINDOW = 16L * ReadLimits.MEGABYTE;
    private static final int LARGEST_MERGED_REQUEST = 4 * ReadLimits.MEGABYTE;
    /** Larger arrays are no faster to fill, and G1 collects them at great cost in a small heap. */
    private static final int LARGEST_LOCAL_READ = 448 << 10;

    private static final int LARGEST_REMOTE_GAP = 128 << 10;

    private final FileBytes bytes;
    private final Deque<RowGroup> unplanned;
    private final Map<List<String>, ParquetNode> leaves;
    private final MemoryAccount fetched;
    private long window;
    private @Nullable Open open;
    private final PageDecompressor decompressor = new PageDecompressor();
    private final List<ChunkInput> unfetched = new ArrayList<>();
    private Deque<Open> current = new ArrayDeque<>();
    private Deque<Open> prefetched = new ArrayDeque<>();

    record Open(long firstRow, long rowCount, Map<List<String>, ChunkPages> chunks) {
        ChunkPages pages(List<String> path) {
            return Objects.requireNonNull(chunks.get(path));
        }
    }

    RowGroups(FileBytes bytes, StoredField<ParquetNode> projection, List<RowGroup> groups) {
        this.bytes = bytes;
        this.unplanned = new ArrayDeque<>(groups);
        this.leaves = RowGroup.leavesOf(projection).collect(Collectors.toMap(ParquetNode::path, leaf -> leaf));
        this.fetched = bytes.resources().memory().elastic("fetched row groups");
    }

    private long wantedWindow() {
        return bytes.isRemote() ? REMOTE_WINDOW : LOCAL_WINDOW;
    }

    private long unplannedBytes() {
        return unplanned.stream().mapToLong(RowGroup::compressedBytes).sum();
    }

    /** The least window is within the run's floor. */
    private void reserveWindow() {
        if (window == 0) {
            long wanted = Math.min(2 * wantedWindow(), unplannedBytes());
            long granted = wanted <= LEAST_WINDOW ? wanted : fetched.reserveUpTo(wanted);
            window = granted == wanted ? wantedWindow() : Math.max(LEAST_WINDOW, granted / 2);
        }
    }

    @Nullable
    Open next() {
        closeGroup();
        reserveWindow();
        if (current.isEmpty() && !(prefetched.isEmpty() && unplanned.isEmpty())) {
            // A streamed row group prefetches within itself, and so leaves no room for its successor.
            boolean streamed = prefetched.isEmpty() && !fitsWindow(unplanned.getFirst());
            current = prefetched.isEmpty() ? planWindow() : prefetched;
            prefetched = streamed || unplanned.isEmpty() || !fitsWindow(unplanned.getFirst())
                    ? new ArrayDeque<>()
                    : planWindow();
            fetchPlanned();
        }
        open = current.poll();
        return open;
    }

    private void closeGroup() {
        if (open != null) {
            open.chunks().values().forEach(ChunkPages::close);
            open = null;
        }
    }

    /** About how many bytes {@link #fetchFirst()} would fetch. */
    long firstBytes() {
        return unplanned.isEmpty() || unplanned.getFirst().compressedBytes() > wantedWindow()
                ? 0
                : Math.min(wantedWindow(), unplannedBytes());
    }

    /** Starts to fetch the first window, unless it is streamed. */
    void fetchFirst() {
        if (firstBytes() > 0) {
            reserveWindow();
            prefetched = fitsWindow(unplanned.getFirst()) ? planWindow() : prefetched;
            fetchPlanned();
        }
    }

    private void fetchPlanned() {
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
                chunks.put(
                        path,
                        new ChunkPages(chunk, Objects.requireNonNull(leaves.get(path)), input, decompressor, bytes));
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
        closeGroup();
        fetched.close();
        decompressor.close();
    }
}
