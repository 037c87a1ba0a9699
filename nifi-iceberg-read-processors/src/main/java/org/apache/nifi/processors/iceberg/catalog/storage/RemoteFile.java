package org.apache.nifi.processors.iceberg.catalog.storage;

import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.catalog.remote.Credentials;
import org.apache.nifi.processors.iceberg.catalog.remote.Retries;
import org.jspecify.annotations.Nullable;

/** A file whose every request is retried, and signed with the credentials of that moment. */
public final class RemoteFile implements InputFile {
    public static final long UNKNOWN_LENGTH = -1;

    static final String PEER = "The storage";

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
        byte[] bytes = whole;
        return bytes == null
                ? new ResumingStream(this, 0, Long.MAX_VALUE)
                : new InMemoryInputFile(location, bytes).newStream();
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

    <T> T call(Retries.Attempt<Store, T> attempt) {
        return retries.call(PEER, store, attempt);
    }

    @Override
    public String toString() {
        return location;
    }
}
