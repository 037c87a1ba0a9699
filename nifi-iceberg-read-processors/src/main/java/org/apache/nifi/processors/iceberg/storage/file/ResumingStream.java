package org.apache.nifi.processors.iceberg.storage.file;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.apache.hc.core5.io.Closer;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Counts the bytes that it has handed out, and after a fault asks for the file from the next one. */
final class ResumingStream extends SeekableInputStream implements RangeReadable {
    /** Reading past this many bytes costs about as much as a new request. */
    private static final int LONGEST_SKIP = 256 * 1024;

    private final RemoteFile file;
    private final long end;
    private final byte[] single = new byte[1];
    private long position;
    private long bodyPosition;
    private long waitedNanos;
    private long received;
    private @Nullable InputStream body;

    ResumingStream(RemoteFile file, long start, long end) {
        this.file = file;
        this.position = start;
        this.end = end;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void seek(long target) throws IOException {
        if (target < 0) {
            throw new EOFException("Cannot seek to " + target + " in " + file.location());
        }
        position = target;
    }

    @Override
    public int read() {
        return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, buffer.length);
        return length == 0 ? 0 : file.call(store -> attempt(store, buffer, offset, length));
    }

    private int attempt(Store store, byte[] buffer, int offset, int length) throws IOException {
        try {
            InputStream source = bodyAtPosition(store);
            long started = System.nanoTime();
            int count = source.read(buffer, offset, length);
            waitedNanos += System.nanoTime() - started;
            received += Math.max(count, 0);
            file.checkPace(waitedNanos, received);
            position += Math.max(count, 0);
            bodyPosition = position;
            return count;
        } catch (IOException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    private InputStream bodyAtPosition(Store store) throws IOException {
        long gap = position - bodyPosition;
        if (body != null && gap != 0 && (gap < 0 || gap > LONGEST_SKIP || body.readNBytes((int) gap).length < gap)) {
            close();
        }
        if (body == null) {
            body = new BufferedInputStream(file.open(store, position, end));
        }
        return body;
    }

    @Override
    public void readFully(long start, byte[] buffer, int offset, int length) throws IOException {
        try (ResumingStream range = new ResumingStream(file, start, start + length)) {
            if (range.readNBytes(buffer, offset, length) < length) {
                throw new EOFException(file.location() + " ends before byte " + (start + length));
            }
        }
    }

    @Override
    public int readTail(byte[] buffer, int offset, int length) throws IOException {
        int count = (int) Math.min(length, file.getLength());
        readFully(file.getLength() - count, buffer, offset, count);
        return count;
    }

    @Override
    public void close() {
        InputStream open = body;
        body = null;
        // A connection that fails to close has lost no byte.
        Closer.closeQuietly(open);
    }
}
