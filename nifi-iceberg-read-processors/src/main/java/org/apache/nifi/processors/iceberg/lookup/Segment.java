package org.apache.nifi.processors.iceberg.lookup;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/**
 * Pages in the order of their hashes, which never change once they are written. They are in the heap while there is room, and
 * else on disk. All rows of one hash are in one page. Safe for several threads once it is finished.
 */
final class Segment implements AutoCloseable {
    private final SegmentStore store;
    private final MemoryAccount index;
    private final MemoryAccount cached;
    private final List<Chunk> chunks = new ArrayList<>();

    private int[] firstHashes = {};
    private long rows;
    private long count;
    private @Nullable String repeatedKey;
    private volatile @Nullable SpillFile file;
    private boolean closed;

    /** The pages that move between heap and disk together. */
    private static final class Chunk {
        final int[] firstHashes;
        final int[] offsets;
        volatile byte @Nullable [] heap;
        volatile SpillFile.@Nullable Block block;

        Chunk(int[] firstHashes, int[] offsets) {
            this.firstHashes = firstHashes;
            this.offsets = offsets;
        }

        int length() {
            return offsets[firstHashes.length];
        }
    }

    Segment(SegmentStore store, MemoryAccount index, MemoryAccount cached) {
        this.store = store;
        this.index = index;
        this.cached = cached;
    }

    /**
     * @param offsets of each page, and of the end of the last
     * @param pages with a word to spare, as the decoder needs
     */
    void add(int[] pageHashes, int[] offsets, byte[] pages) {
        // Outside the lock, since waiting for memory evicts segments.
        index.reserve(2L * Integer.BYTES * offsets.length);
        Chunk chunk = new Chunk(pageHashes, offsets);
        synchronized (this) {
            if (store.mayCache(cached, chunk.length())) {
                chunk.heap = pages;
            } else {
                write(chunk, pages);
            }
            chunks.add(chunk);
        }
    }

    synchronized void finish(long storedRows, long netCount, @Nullable String firstRepeatedKey) {
        firstHashes = chunks.stream().mapToInt(chunk -> chunk.firstHashes[0]).toArray();
        rows = storedRows;
        count = netCount;
        repeatedKey = firstRepeatedKey;
    }

    long rows() {
        return rows;
    }

    /** What it adds to the table's number of rows. */
    long count() {
        return count;
    }

    @Nullable
    String repeatedKey() {
        return repeatedKey;
    }

    private void write(Chunk chunk, byte[] pages) {
        if (file == null) {
            file = store.createFile();
        }
        chunk.block = file.write(pages, chunk.length());
    }

    synchronized void moveToDisk() {
        for (Chunk chunk : chunks) {
            byte[] heap = chunk.heap;
            if (heap != null && !closed) {
                if (chunk.block == null) {
                    write(chunk, heap);
                }
                chunk.heap = null;
                cached.release(chunk.length());
            }
        }
    }

    synchronized void moveToHeap() {
        for (Chunk chunk : chunks) {
            if (chunk.heap == null && store.mayCache(cached, chunk.length())) {
                chunk.heap = bytesOf(chunk);
            }
        }
    }

    private byte[] bytesOf(Chunk chunk) {
        byte[] heap = chunk.heap;
        return heap != null ? heap : Objects.requireNonNull(file).read(Objects.requireNonNull(chunk.block));
    }

    /** The only page that can have the hash. */
    @Nullable
    Page pageOf(int hash) {
        int position = floor(firstHashes, hash);
        if (position < 0) {
            return null;
        }
        Chunk chunk = chunks.get(position);
        int page = floor(chunk.firstHashes, hash);
        int start = chunk.offsets[page];
        byte[] heap = chunk.heap;
        if (heap != null) {
            return new Page(heap, start);
        }
        SpillFile.Block block = new SpillFile.Block(
                Objects.requireNonNull(chunk.block).offset() + start, chunk.offsets[page + 1] - start, 0);
        return new Page(Objects.requireNonNull(file).read(block), 0);
    }

    private static int floor(int[] ascending, int value) {
        int found = Arrays.binarySearch(ascending, value);
        return found >= 0 ? found : -found - 2;
    }

    Source<Page> pages() {
        return Source.<Chunk>of(chunks).flatMap(chunk -> {
            byte[] bytes = bytesOf(chunk);
            return Source.of(Arrays.stream(chunk.offsets, 0, chunk.firstHashes.length)
                    .mapToObj(start -> new Page(bytes, start))
                    .toList());
        });
    }

    /** A lookup that is still in it gets the right page, or fails. */
    @Override
    public synchronized void close() {
        closed = true;
        store.remove(this);
        index.close();
        cached.close();
        if (file != null) {
            file.close();
        }
    }
}
