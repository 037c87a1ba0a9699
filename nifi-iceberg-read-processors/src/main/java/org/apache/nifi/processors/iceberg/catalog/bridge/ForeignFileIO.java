package org.apache.nifi.processors.iceberg.catalog.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.nar.ContextLoader;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;

/** The FileIO of a table of another NAR. It holds the table, as Iceberg closes the FileIO once that is collected. */
final class ForeignFileIO implements ReadOnlyFileIO {
    private static final long serialVersionUID = 1L;

    private final transient ForeignObject table;

    ForeignFileIO(ForeignObject table) {
        this.table = table;
    }

    @Override
    public InputFile newInputFile(String location) {
        ForeignObject file = table.get("io").get("newInputFile", location);
        return new InputFile() {
            @Override
            public long getLength() {
                return (Long) file.get("getLength").target();
            }

            @Override
            public SeekableInputStream newStream() {
                return new ForeignStream(file.get("newStream"));
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public boolean exists() {
                return (Boolean) file.get("exists").target();
            }
        };
    }

    private final class ForeignStream extends SeekableInputStream {
        private final ForeignObject stream;
        private final InputStream bytes;

        ForeignStream(ForeignObject stream) {
            this.stream = stream;
            this.bytes = (InputStream) stream.target();
        }

        @Override
        public long getPos() {
            return (Long) stream.get("getPos").target();
        }

        @Override
        public void seek(long position) {
            stream.call("seek", position);
        }

        @Override
        public int read() {
            return (Integer) stream.get("read").target();
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            return ContextLoader.with(bytes.getClass().getClassLoader(), () -> {
                try {
                    return bytes.read(buffer, offset, length);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            });
        }

        @Override
        public void close() throws IOException {
            try {
                bytes.close();
            } finally {
                Reference.reachabilityFence(table);
            }
        }
    }
}
