package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;

/** The bytes of one column chunk, as a stream that lets go of each part once it has been read. */
final class ChunkInput extends InputStream {
    private final long start;
    private final long end;
    private final Deque<Part> parts = new ArrayDeque<>();
    private byte[] data = new byte[0];
    private int position;
    private int limit;

    private record Part(FileBytes.Range range, int from, int to) {}

    ChunkInput(long start, long end) {
        this.start = start;
        this.end = end;
    }

    long start() {
        return start;
    }

    long end() {
        return end;
    }

    void add(FileBytes.Range range, int from, int to) {
        parts.add(new Part(range, from, to));
    }

    boolean isRead() {
        return position == limit && parts.isEmpty();
    }

    Optional<FileBytes.Range> nextRange() {
        return Optional.ofNullable(parts.peek()).map(Part::range);
    }

    /** Starts to fetch the next part. */
    void prefetch() {
        nextRange().ifPresent(FileBytes.Range::prefetch);
    }

    @Override
    public int read() throws IOException {
        fill();
        return data[position++] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        fill();
        int count = Math.min(length, limit - position);
        System.arraycopy(data, position, target, offset, count);
        position += count;
        return count;
    }

    /** The next bytes, copied only if they lie in more than one part. */
    ByteBuffer take(int length) throws IOException {
        if (length < 0 || length > end - start) {
            throw new EOFException("a page is larger than its column chunk");
        }
        if (length <= limit - position) {
            position += length;
            return ByteBuffer.wrap(data, position - length, length);
        }
        byte[] copy = new byte[ReadLimits.allocatable(length, "a page")];
        readNBytes(copy, 0, length);
        return ByteBuffer.wrap(copy);
    }

    private void fill() throws IOException {
        while (position == limit) {
            Part part = parts.poll();
            if (part == null) {
                throw new EOFException("a column chunk ends before its last value");
            }
            prefetch();
            data = part.range().bytes();
            position = part.from();
            limit = part.to();
        }
    }
}
