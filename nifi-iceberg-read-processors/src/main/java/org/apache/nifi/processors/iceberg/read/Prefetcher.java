package org.apache.nifi.processors.iceberg.read;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the footers of remote files, and the whole of small ones, before their turn comes. What would exceed its
 * limits is simply not prefetched. Safe for several threads.
 */
final class Prefetcher {
    private static final int MOST_FILES = 48;

    private final FileIO io;
    private final ReadOptions options;
    private final Map<String, Fetch> fetches = new HashMap<>();
    private long bytes;

    private record Fetch(Future<FileBytes> task, long bytes) {}

    Prefetcher(FileIO io, ReadOptions options) {
        this.io = io;
        this.options = options;
    }

    /** Returns whether a fetch was started. */
    synchronized boolean start(DataFile file) {
        long size = FileBytes.tailSize(file.fileSizeInBytes(), true);
        if (!FileBytes.isRemote(file.location())
                || fetches.containsKey(file.location())
                || fetches.size() >= MOST_FILES
                || bytes + size > ReadLimits.PREFETCH_BYTES) {
            return false;
        }
        bytes += size;
        fetches.put(
                file.location(), new Fetch(options.workers().submit(() -> fetch(file, file.fileSizeInBytes())), size));
        return true;
    }

    /** The file with its tail in memory, whether or not that was prefetched. */
    FileBytes take(ContentFile<?> file) throws IOException {
        Future<FileBytes> started = forget(file);
        return started == null ? fetch(file, file.fileSizeInBytes()) : Workers.await(started, options.cancellation());
    }

    FileBytes fetch(ContentFile<?> file, long length) throws IOException {
        FileBytes fetched = new FileBytes(io, file.location(), length, options);
        try {
            fetched.keepTail();
            return fetched;
        } catch (IOException | RuntimeException failure) {
            try (fetched) {
                throw failure;
            }
        }
    }

    synchronized @Nullable Future<FileBytes> forget(ContentFile<?> file) {
        Fetch fetch = fetches.remove(file.location());
        if (fetch == null) {
            return null;
        }
        bytes -= fetch.bytes();
        return fetch.task();
    }

    synchronized void clear() {
        fetches.clear();
        bytes = 0;
    }
}
