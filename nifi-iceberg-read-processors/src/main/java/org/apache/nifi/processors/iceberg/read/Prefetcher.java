package org.apache.nifi.processors.iceberg.read;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Starts the scans of remote files before their turn, in the order in which they were announced: first the footer, or
 * the whole of a small file, and then the first row groups. Each waits for room under its limit. Safe for several threads.
 */
final class Prefetcher {
    private static final int MOST_FILES = 32;
    /** About what an open file holds for each field that it reads. */
    private static final int BYTES_PER_FIELD = 2 << 10;

    private static final int DELETE_COMPRESSION = 32;

    /** The parts of the budget that open files and their first rows may take. */
    private static final int FILE_SHARE = 16;

    private static final int ROW_SHARE = 8;
    private static final long MOST_BYTES = 128L * ReadLimits.MEGABYTE;

    private final ReadOptions options;
    private final Semaphore footers;
    private final Map<Key, FileScan> waiting = new LinkedHashMap<>();
    private final Map<Key, Started> started = new LinkedHashMap<>();
    private final MemoryAccount memory;
    private final long mostRowBytes;
    private long rowBytes;

    record Key(
            FileSlice slice,
            Types.StructType columns,
            @Nullable RowFilter filter) {}

    private static final class Started {
        private final FileScan scan;
        private final long openBytes;
        private final AtomicBoolean claimed = new AtomicBoolean();
        private final CompletableFuture<Long> firstBytes = new CompletableFuture<>();
        private @Nullable RunnableFuture<Object> opening;
        private long grantedBytes = -1;

        Started(FileScan scan, long openBytes) {
            this.scan = scan;
            this.openBytes = openBytes;
        }
    }

    Prefetcher(ReadOptions options) {
        this.options = options;
        this.footers = new Semaphore(options.workers().threads());
        this.memory = options.memory().elastic("prefetched files");
        this.mostRowBytes = Math.min(options.memory().limit() / ROW_SHARE, MOST_BYTES);
    }

    synchronized void announce(Key key, FileScan scan) {
        if (!started.containsKey(key)) {
            waiting.put(key, scan);
            advance();
        }
    }

    /** The scan, if it was started. It is the caller's from now on. */
    @Nullable
    FileScan take(Key key) {
        Started taken = remove(key);
        if (taken == null) {
            return null;
        }
        options.workers().joinBlocking(Objects.requireNonNull(taken.opening), options.cancellation());
        Workers.await(taken.firstBytes, options.cancellation());
        return taken.scan;
    }

    synchronized void withdraw(List<Key> keys) {
        keys.forEach(this::abandon);
        advance();
    }

    /** Closing the scan drops the requests that have not begun. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to hear of a failure.
    private void abandon(Key key) {
        Started forgotten = forget(key);
        if (forgotten != null) {
            if (forgotten.claimed.compareAndSet(false, true)) {
                forgotten.firstBytes.complete(0L);
            }

            forgotten.firstBytes.whenComplete((bytes, failure) -> forgotten.scan.close());
        }
    }

    private synchronized @Nullable Started remove(Key key) {
        Started removed = forget(key);
        advance();
        return removed;
    }

    private @Nullable Started forget(Key key) {
        waiting.remove(key);
        Started forgotten = started.remove(key);
        if (forgotten != null) {
            memory.release(forgotten.openBytes);
            rowBytes -= Math.max(0, forgotten.grantedBytes);
        }
        return forgotten;
    }

    private synchronized void advance() {
        try {
            grantRows();
            startScans();
        } catch (CancellationException runHasEnded) {
            clear();
        }
    }

    private void grantRows() {
        for (Started next : started.values()) {
            if (next.grantedBytes < 0) {
                if (next.firstBytes.state() != Future.State.SUCCESS
                        || rowBytes + next.firstBytes.resultNow() > mostRowBytes
                        || next.firstBytes.resultNow() > memory.room() / 4) {
                    return;
                }
                next.grantedBytes = next.firstBytes.resultNow();
                rowBytes += next.grantedBytes;
                next.scan.fetchFirstRows();
            }
        }
    }

    private void startScans() {
        while (!waiting.isEmpty() && started.size() < MOST_FILES) {
            Key key = waiting.keySet().iterator().next();
            long bytes = bytesWhenOpen(key);
            if (memory.bytes() + bytes > mostFileBytes() || !memory.tryReserve(bytes)) {
                return;
            }
            Started next = new Started(Objects.requireNonNull(waiting.remove(key)), bytes);
            started.put(key, next);
            next.opening = options.workers().prefetch(Executors.callable(() -> open(next, key.slice())));
        }
    }

    private long mostFileBytes() {
        return Math.min(options.memory().limit() / FILE_SHARE, MOST_BYTES / 4);
    }

    private void open(Started next, FileSlice slice) {
        if (!next.claimed.compareAndSet(false, true)) {
            return;
        }
        try {
            next.scan.fetchTail();
            next.firstBytes.complete(mayHoldRows(slice) ? next.scan.openEarly(footers) : 0);
        } catch (InterruptedException runHasEnded) {
            next.firstBytes.completeExceptionally(Workers.interrupted());
        } catch (RuntimeException | Error failure) {
            next.firstBytes.completeExceptionally(failure);
        }
        advance();
    }

    private long bytesWhenOpen(Key key) {
        long tail = FileBytes.tailSize(key.slice().file().fileSizeInBytes(), true);
        return mayHoldRows(key.slice())
                ? tail
                        + deleteBytes(key.slice())
                        + (long) BYTES_PER_FIELD
                                * TypeUtil.getProjectedIds(key.columns()).size()
                : tail;
    }

    /** Other formats open streams, and large deletes would be held long before they are needed. */
    private boolean mayHoldRows(FileSlice slice) {
        return slice.file().format() == FileFormat.PARQUET && deleteBytes(slice) <= mostFileBytes() / 4;
    }

    /** A vector is loaded much as it is stored, and the other kinds are compressed. */
    private static long deleteBytes(FileSlice slice) {
        return slice.deletes().stream()
                .mapToLong(deletes -> deletes.format() == FileFormat.PUFFIN
                        ? Objects.requireNonNullElse(deletes.contentSizeInBytes(), deletes.fileSizeInBytes())
                        : DELETE_COMPRESSION * deletes.fileSizeInBytes())
                .sum();
    }

    synchronized void clear() {
        waiting.clear();
        List.copyOf(started.keySet()).forEach(this::abandon);
    }
}
