package org.apache.nifi.processors.iceberg.catalog;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.catalog.remote.ContextLoader;
import org.apache.nifi.processors.iceberg.catalog.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.catalog.storage.Store;

/** The FileIO of a table of another NAR. It holds the table, as Iceberg closes the FileIO once that is collected. */
record BridgedStore(ForeignObject table) implements Store {
    @Override
    public Status status(String location) {
        return attempt(location, () -> {
            ForeignObject file = file(location);
            long length = (Long) file.get("getLength").target();
            if (length == 0 && !(Boolean) file.get("exists").target()) {
                throw Store.missing(location);
            }
            return new Status(length, null);
        });
    }

    @Override
    public InputStream open(String location, long start, long end) {
        ForeignObject stream = attempt(location, () -> file(location).get("newStream"));
        InputStream bytes = (InputStream) stream.target();
        ClassLoader loader = bytes.getClass().getClassLoader();
        return new InputStream() {
            private boolean positioned;

            @Override
            public int read() {
                byte[] single = new byte[1];
                return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return attempt(
                        location,
                        () -> ContextLoader.with(loader, () -> {
                            if (!positioned) {
                                stream.call("seek", start);
                                positioned = true;
                            }
                            try {
                                return bytes.read(buffer, offset, length);
                            } catch (IOException failure) {
                                throw new UncheckedIOException(failure);
                            }
                        }));
            }

            @Override
            public void close() throws IOException {
                try {
                    bytes.close();
                } finally {
                    Reference.reachabilityFence(table);
                }
            }
        };
    }

    @Override
    public List<String> children(String folder) {
        throw new UnsupportedOperationException("A bridged FileIO does not list " + folder);
    }

    private ForeignObject file(String location) {
        return table.get("io").get("newInputFile", location);
    }

    private static <T> T attempt(String location, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            throw ForeignFailures.isMissing(failure)
                    ? Store.missing(location)
                    : ForeignFailures.translate(failure, Reaction.SIGN_IN_AGAIN);
        }
    }
}
