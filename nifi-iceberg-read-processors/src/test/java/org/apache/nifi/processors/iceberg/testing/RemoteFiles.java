package org.apache.nifi.processors.iceberg.testing;

import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.split.FileSlice;

/** Serves local files also under {@code s3://}, and records what is asked of it. */
public final class RemoteFiles implements FileIO {
    private static final String BUCKET = "s3://bucket";

    public final Queue<String> opened = new ConcurrentLinkedQueue<>();
    public final AtomicInteger sizeRequests = new AtomicInteger();
    public final AtomicInteger openStreams = new AtomicInteger();

    /** How many of the next reads break off. */
    public final AtomicInteger failures = new AtomicInteger();

    private final FileIO local;

    public RemoteFiles(FileIO local) {
        this.local = local;
    }

    public static FileSlice remote(FileSlice slice) {
        String location = BUCKET + slice.file().location().replaceFirst("^file:/+", "/");
        return FileSlice.whole(
                DataFiles.builder(PartitionSpec.unpartitioned())
                        .copy(slice.file())
                        .withPath(location)
                        .build(),
                List.of());
    }

    @Override
    public InputFile newInputFile(String location) {
        InputFile file = local.newInputFile(location.replace(BUCKET, ""));
        return new InputFile() {
            @Override
            public long getLength() {
                sizeRequests.incrementAndGet();
                return file.getLength();
            }

            @Override
            public SeekableInputStream newStream() {
                opened.add(location);
                return new Counted(file.newStream());
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public boolean exists() {
                return file.exists();
            }
        };
    }

    private final class Counted extends SeekableInputStream {
        private final SeekableInputStream stream;

        private Counted(SeekableInputStream stream) {
            this.stream = stream;
            openStreams.incrementAndGet();
        }

        @Override
        public long getPos() throws IOException {
            return stream.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
            stream.seek(position);
        }

        @Override
        public int read() throws IOException {
            return stream.read();
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (failures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                throw new IOException("Premature end of the response");
            }
            return stream.read(target, offset, length);
        }

        @Override
        public void close() throws IOException {
            openStreams.decrementAndGet();
            stream.close();
        }
    }

    @Override
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("Read-only");
    }

    @Override
    public void deleteFile(String location) {
        throw new UnsupportedOperationException("Read-only");
    }
}
