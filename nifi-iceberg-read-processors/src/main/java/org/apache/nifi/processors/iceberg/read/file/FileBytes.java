package org.apache.nifi.processors.iceberg.read.file;

import java.io.Closeable;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** Reads ranges of one file. On remote storage each range is a request of its own, and several may run at once. */
public final class FileBytes implements Closeable {
    /** The part under which a format caches what it has made of the file's tail. */
    public static final String FOOTER = "footer";

    private static final int PARALLEL_REQUESTS = 8;
    private static final int ATTEMPTS = 3;
    private static final Pattern REMOTE = Pattern.compile("(?!file:)[A-Za-z][A-Za-z0-9+.-]*://.*", Pattern.DOTALL);

    private final InputFile file;
    private final long length;
    private final Object identity;
    private final ReadOptions options;
    private final boolean remote;
    private final MemoryAccount memory;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int fetchers;
    private @Nullable SeekableInputStream localStream;
    private volatile byte[] tail = new byte[0];

    public FileBytes(FileIO io, ContentFile<?> stored, long length, ReadOptions options) {
        String location = stored.location();
        // Some writers use a path again, but not within one commit.
        this.identity = Arrays.asList(location, length, stored.manifestLocation(), stored.dataSequenceNumber());
        this.file = io.newInputFile(location, length);
        this.length = length;
        this.options = options;
        this.remote = isRemote(location);
        this.memory = options.memory().essential("the pages of one file");
    }

    /** For what the file's reader holds. It is closed with the file. */
    public MemoryAccount memory() {
        return memory;
    }

    public Resources resources() {
        return options.resources();
    }

    public static boolean isRemote(String location) {
        return REMOTE.matcher(location).matches();
    }

    /** Enough for most footers. A request takes longer than a megabyte does, so a small remote file is fetched whole. */
    public static int tailSize(long length, boolean remote) {
        long guess = remote ? Math.clamp(length / 256, 256 << 10, ReadLimits.MEGABYTE) : 32 << 10;
        return (int) (remote && length <= ReadLimits.MEGABYTE ? length : Math.min(length, guess));
    }

    public long length() {
        return length;
    }

    public boolean isRemote() {
        return remote;
    }

    /** Fetches the end of the file, or all of a small one, so that reads within it need no further request. */
    public void keepTail() throws IOException {
        int size = tailSize(length, remote);
        if ((remote && size == length) || cached(FOOTER, Object.class) == null) {
            tail = read(length - size, size);
        }
    }

    /** What an earlier run has made of a part of this file. */
    public <T> @Nullable T cached(Object part, Class<T> type) {
        return resources().cache().find(List.of(identity, part), type);
    }

    public void cache(Object part, Object value, long bytes) {
        resources().cache().keep(List.of(identity, part), value, bytes);
    }

    /** Like {@link #read}, for an index that many runs need. Nobody changes the array. */
    public byte[] readCached(long position, long size) throws IOException {
        byte[] bytes = cached(List.of(position, size), byte[].class);
        if (bytes == null) {
            bytes = read(position, size);
            cache(List.of(position, size), bytes, size);
        }
        return bytes;
    }

    public byte[] read(long position, long size) throws IOException {
        byte[] bytes = new byte[ReadLimits.allocatable(size, "a part of the file")];
        read(position, bytes, 0, bytes.length);
        return bytes;
    }

    public void read(long position, byte[] target, int offset, int size) throws IOException {
        if (position < 0 || position > length - size) {
            throw new EOFException("it has " + length + " bytes, too few to hold " + size + " at offset " + position);
        }
        byte[] kept = tail;
        long tailStart = length - kept.length;
        if (position >= tailStart) {
            System.arraycopy(kept, (int) (position - tailStart), target, offset, size);
        } else if (size > 0) {
            if (remote) {
                options.workers()
                        .joinBlocking(
                                new FutureTask<>(() -> request(position, target, offset, size)),
                                options.cancellation());
            } else {
                readLocally(position, target, offset, size);
            }
            options.counters().bytes.add(size);
        }
    }

    private void readLocally(long position, byte[] target, int offset, int size) throws IOException {
        if (localStream == null) {
            localStream = file.newStream();
        }
        localStream.seek(position);
        IOUtil.readFully(localStream, target, offset, size);
    }

    /** Storage clients retry a request, but not a response that breaks off. */
    private byte[] request(long position, byte[] target, int offset, int size) throws IOException {
        for (int attempt = 1; ; attempt++) {
            options.cancellation().check();
            try (SeekableInputStream stream = file.newStream()) {
                if (stream instanceof RangeReadable ranges) {
                    ranges.readFully(position, target, offset, size);
                } else {
                    stream.seek(position);
                    IOUtil.readFully(stream, target, offset, size);
                }
                return target;
            } catch (EOFException | FileNotFoundException | NoSuchFileException lasting) {
                throw lasting;
            } catch (IOException broken) {
                if (attempt == ATTEMPTS) {
                    throw new IcebergReadException(
                            ErrorKind.TRANSIENT,
                            Failures.explain(broken).getMessage() + " (after " + ATTEMPTS + " attempts)",
                            broken);
                }
                options.memory()
                        .monitor()
                        .note(
                                Monitor.Event.RETRY,
                                1,
                                "Asking again for " + file.location() + ", whose answer broke off");
            }
        }
    }

    /** Bytes that are read when they are first needed, unless they were prefetched. */
    public final class Range {
        private final FutureTask<byte[]> task;
        private final long size;
        private boolean queued;

        public Range(long position, long size) {
            this.task = new FutureTask<>(() -> read(position, size));
            this.size = size;
        }

        public long size() {
            return size;
        }

        public void prefetch() {
            if (remote && !queued) {
                queued = true;
                enqueue(task);
            }
        }

        public byte[] bytes() {
            // Does nothing if a fetcher has begun, so the reader never waits behind other ranges.
            return Workers.join(task, options.cancellation());
        }
    }

    private synchronized void enqueue(Runnable task) {
        waiting.add(task);
        if (fetchers < PARALLEL_REQUESTS) {
            fetchers++;
            options.workers().prefetch(Executors.callable(this::fetch));
        }
    }

    private void fetch() {
        for (Runnable task = nextWaiting(); task != null; task = nextWaiting()) {
            task.run();
        }
    }

    private synchronized @Nullable Runnable nextWaiting() {
        Runnable task = waiting.poll();
        if (task == null) {
            fetchers--;
        }
        return task;
    }

    @Override
    public synchronized void close() throws IOException {
        waiting.clear();
        memory.close();
        if (localStream != null) {
            localStream.close();
        }
    }
}
