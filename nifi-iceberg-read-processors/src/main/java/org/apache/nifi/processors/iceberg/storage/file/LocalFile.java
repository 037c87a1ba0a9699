package org.apache.nifi.processors.iceberg.storage.file;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.error.Failures;

/** A file of NiFi's host. Iceberg's own class takes one that may not be read for one that does not exist. */
public record LocalFile(String location, Path path) implements InputFile {
    @Override
    public long getLength() {
        requireReadable();
        return path.toFile().length();
    }

    @Override
    public SeekableInputStream newStream() {
        requireReadable();
        return org.apache.iceberg.Files.localInput(path.toFile()).newStream();
    }

    @Override
    public boolean exists() {
        try {
            requireReadable();
            return true;
        } catch (NotFoundException missing) {
            return false;
        }
    }

    private void requireReadable() {
        try {
            path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
        } catch (AccessDeniedException denied) {
            throw Failures.explain(denied);
        } catch (IOException failure) {
            // A file in place of a folder on the way has no exception of its own.
            if (failure instanceof NoSuchFileException
                    || Stream.iterate(path.getParent(), Objects::nonNull, Path::getParent)
                            .anyMatch(java.nio.file.Files::isRegularFile)) {
                throw Store.missing(location);
            }
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public String toString() {
        return location;
    }
}
