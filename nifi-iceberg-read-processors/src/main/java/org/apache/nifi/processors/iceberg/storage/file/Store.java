package org.apache.nifi.processors.iceberg.storage.file;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Remote storage, as seen with one set of credentials. Each call is one attempt: it throws an IOException or a
 * RemoteFailure for Retries to act on, or a NotFoundException.
 */
public interface Store {
    /** @param whole the file's bytes, if they came with its length */
    record Status(long length, byte @Nullable [] whole) {}

    Status status(String location) throws IOException;

    /**
     * The bytes from a position. The stream ends only where the file or the range does.
     *
     * @param end exclusive, or {@link Long#MAX_VALUE} for all the rest. The stream may go on past it.
     */
    InputStream open(String location, long start, long end) throws IOException;

    /** The names of the files and folders in a folder; none if it does not exist. */
    List<String> children(String folder) throws IOException;

    /** Replaces the credentials that the store gets by itself, after a refusal. Returns false if it has none. */
    default boolean signInAgain() {
        return false;
    }

    static NotFoundException missing(String location) {
        return new NotFoundException("File does not exist: %s", location);
    }
}
