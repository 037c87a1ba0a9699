package org.apache.nifi.processors.iceberg.storage.file;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.ForeignFailures;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;

/** Any Iceberg FileIO as a store. Its failures are sorted into outages, refusals and missing files. */
public record FileIOStore(FileIO io) implements Store {
    @FunctionalInterface
    private interface Attempt<T> {
        T run() throws IOException;
    }

    @Override
    public Status status(String location) {
        return attempt(location, () -> {
            InputFile file = io.newInputFile(location);
            long length = file.getLength();
            if (length == 0 && !file.exists()) {
                throw Store.missing(location);
            }
            return new Status(length, null);
        });
    }

    @Override
    public InputStream open(String location, long start, long end) {
        SeekableInputStream stream =
                attempt(location, () -> io.newInputFile(location).newStream());
        return new InputStream() {
            private boolean positioned;

            @Override
            public int read() {
                byte[] single = new byte[1];
                return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return attempt(location, () -> {
                    if (!positioned) {
                        stream.seek(start);
                        positioned = true;
                    }
                    return stream.read(buffer, offset, length);
                });
            }

            @Override
            public void close() throws IOException {
                stream.close();
            }
        };
    }

    @Override
    public List<String> children(String folder) {
        if (!(io instanceof SupportsPrefixOperations listing)) {
            throw IcebergReadException.unsupported("The storage of " + folder + " cannot list a folder");
        }
        String prefix = folder + "/";
        return attempt(
                folder,
                () -> StreamSupport.stream(listing.listPrefix(prefix).spliterator(), false)
                        .map(file -> StringUtils.substringBefore(file.location().substring(prefix.length()), '/'))
                        .distinct()
                        .toList());
    }

    private static <T> T attempt(String location, Attempt<T> work) {
        try {
            return work.run();
        } catch (IOException | RuntimeException thrown) {
            RuntimeException failure = thrown instanceof IOException checked
                    ? new UncheckedIOException(checked)
                    : (RuntimeException) thrown;
            throw ForeignFailures.isMissing(failure)
                    ? Store.missing(location)
                    : ForeignFailures.translate(failure, RemoteFailure.Reaction.SIGN_IN_AGAIN);
        }
    }
}
