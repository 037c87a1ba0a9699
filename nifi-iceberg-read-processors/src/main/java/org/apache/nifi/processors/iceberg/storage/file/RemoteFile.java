package org.apache.nifi.processors.iceberg.storage.file;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.jspecify.annotations.Nullable;

/** A file whose every request is retried, and signed with the credentials of that moment. */
public final class RemoteFile implements InputFile {
    public static final long UNKNOWN_LENGTH = -1;

    public static final String PEER = "The storage";

    private final String location;
    private final Credentials<Store> store;
    private final Retries retries;
    private volatile long length;
    private volatile byte @Nullable [] whole;

    public RemoteFile(String location, long length, Credentials<Store> store, Retries retries) {
        this.location = location;
        this.length = length;
        this.store = store;
        this.retries = retries;
    }

    @Override
    public long getLength() {
        if (length <= 0) {
            askForStatus();
        }
        return length;
    }

    @Override
    public SeekableInputStream newStream() {
        return new ResumingStream(this, 0, Long.MAX_VALUE);
    }

    /** As {@link Store#open}, but from memory if the whole file came with its length. */
    InputStream open(Store current, long start, long end) throws IOException {
        byte[] bytes = whole;
        if (bytes == null) {
            return current.open(location, start, end);
        }
        int from = (int) Math.min(start, bytes.length);
        return new ByteArrayInputStream(bytes, from, bytes.length - from);
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public boolean exists() {
        try {
            askForStatus();
            return true;
        } catch (NotFoundException missing) {
            return false;
        }
    }

    private void askForStatus() {
        Store.Status status = call(current -> current.status(location));
        whole = status.whole();
        length = status.length();
    }

    /** A store that sends a byte now and then never meets the socket's timeout. */
    void checkPace(long nanos, long bytes) {
        if (retries.isTooSlow(nanos, bytes)) {
            throw new IcebergReadException(
                    ErrorKind.TRANSIENT,
                    PEER + " is too slow: it sent " + bytes + " bytes in more than the Read Timeout",
                    null);
        }
    }

    <T> T call(Retries.Attempt<Store, T> attempt) {
        return retries.call(PEER, store, attempt);
    }

    @Override
    public String toString() {
        return location;
    }
}
