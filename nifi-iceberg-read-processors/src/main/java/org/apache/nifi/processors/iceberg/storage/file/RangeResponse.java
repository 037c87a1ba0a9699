package org.apache.nifi.processors.iceberg.storage.file;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.jspecify.annotations.Nullable;

/** The body of an answer to an HTTP range request. It tells a broken connection from the end of the file. */
public final class RangeResponse extends InputStream {
    public static final int PAST_THE_END = 416;
    public static final int SMALL_FILE_BYTES = 128 << 10;

    /** Some servers say that an empty file ends at byte -1. */
    private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d{1,18})-(-1|\\d{1,18})/(\\d{1,18})");

    private final InputStream body;
    private final Runnable abort;
    private final long fileLength;
    private long remaining;

    private RangeResponse(InputStream body, Runnable abort, long remaining, long fileLength) {
        this.body = body;
        this.abort = abort;
        this.remaining = remaining;
        this.fileLength = fileLength;
    }

    public static String header(long start, long end) {
        return "bytes=" + start + "-" + (end == Long.MAX_VALUE ? "" : String.valueOf(end - 1));
    }

    /** For a range that starts past the end. If it started at zero, the file is empty. */
    public static RangeResponse empty() {
        return new RangeResponse(InputStream.nullInputStream(), () -> {}, 0, 0);
    }

    /** @param abort drops the connection, where closing the body would first read it to its end */
    public static RangeResponse of(
            long start, @Nullable String contentRange, long contentLength, InputStream body, Runnable abort) {
        Matcher range = CONTENT_RANGE.matcher(String.valueOf(contentRange));
        if (range.matches() && Long.parseLong(range.group(1)) == start && Long.parseLong(range.group(2)) >= start - 1) {
            long count = Long.parseLong(range.group(2)) - start + 1;
            return new RangeResponse(body, abort, count, Long.parseLong(range.group(3)));
        }
        if (contentRange == null && start == 0 && contentLength >= 0) {
            return new RangeResponse(body, abort, contentLength, contentLength);
        }
        abort.run();
        throw new RemoteFailure(
                Reaction.GIVE_UP, "it was asked for the bytes from " + start + " and sent the range " + contentRange);
    }

    /**
     * Reads the answer to a request for the first {@link #SMALL_FILE_BYTES}. Unlike a HEAD request it gets its errors
     * explained, and most metadata files need no second request.
     */
    public Store.Status status() throws IOException {
        try (this) {
            byte[] first = readNBytes(SMALL_FILE_BYTES);
            return new Store.Status(fileLength, first.length == fileLength ? first : null);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] single = new byte[1];
        return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (remaining == 0) {
            return -1;
        }
        int count = body.read(buffer, offset, (int) Math.min(length, remaining));
        if (count < 0) {
            throw new SocketException("The connection closed " + remaining + " bytes early");
        }
        remaining -= count;
        return count;
    }

    @Override
    public void close() throws IOException {
        if (remaining > 0) {
            abort.run();
        } else {
            body.close();
        }
    }
}
