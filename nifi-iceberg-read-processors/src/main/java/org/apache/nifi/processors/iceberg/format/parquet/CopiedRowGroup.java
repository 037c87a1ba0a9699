package org.apache.nifi.processors.iceberg.format.parquet;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.nifi.processors.iceberg.batch.Rows;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** A row group of a data file. Its pages stay in storage until they are copied to the output, one at a time. */
record CopiedRowGroup(InputFile file, List<Chunk> chunks, int size) implements Rows {
    private static final int BYTES_PER_CHUNK = 1024;
    private static final int BUFFER_BYTES = 1 << 16;

    /** @param missingDefinition see {@link ParquetLeafMatcher.Leaf} */
    record Chunk(ColumnMetaData metadata, int missingDefinition) {}

    @Override
    public long bytes() {
        return (long) BYTES_PER_CHUNK * chunks.size();
    }

    static long startOf(ColumnMetaData chunk) {
        long dictionary = chunk.getDictionary_page_offset();
        return dictionary > 0 ? Math.min(dictionary, chunk.getData_page_offset()) : chunk.getData_page_offset();
    }

    void writeTo(ParquetFile target, Cancellation cancellation) throws IOException {
        SeekableInputStream in = reading(file::newStream);
        try {
            for (Chunk chunk : chunks) {
                Source<ParquetPage> pages = new Pages(in, chunk.metadata(), cancellation);
                target.writeChunk(
                        portablePart(chunk.metadata()),
                        pages.map(page -> page.withDefinition(chunk.missingDefinition())));
            }
        } finally {
            reading(() -> {
                in.close();
                return in;
            });
        }
        target.endRowGroup(size);
    }

    /** Leaves out whatever points into the data file, and the old bounds whose order is not defined. */
    private static ColumnMetaData portablePart(ColumnMetaData chunk) {
        Set<Encoding> encodings = EnumSet.of(Encoding.RLE);
        encodings.addAll(chunk.getEncodings());
        ColumnMetaData part = new ColumnMetaData().setCodec(chunk.getCodec()).setEncodings(List.copyOf(encodings));
        Statistics stored = chunk.getStatistics();
        if (stored != null) {
            Statistics statistics = stored.deepCopy();
            statistics.unsetMin();
            statistics.unsetMax();
            part.setStatistics(statistics);
        }
        return part;
    }

    private <T> T reading(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception failure) {
            throw Failures.withContext("Cannot read data file " + file.location(), failure);
        }
    }

    private final class Pages implements Source<ParquetPage> {
        private final ColumnMetaData chunk;
        private final Cancellation cancellation;
        private final InputStream in;
        private long slots;

        Pages(SeekableInputStream stored, ColumnMetaData chunk, Cancellation cancellation) {
            this.chunk = chunk;
            this.cancellation = cancellation;
            this.in = reading(() -> {
                stored.seek(startOf(chunk));
                return new BufferedInputStream(new Limited(stored, chunk.getTotal_compressed_size()), BUFFER_BYTES);
            });
        }

        @Override
        public @Nullable ParquetPage next() {
            cancellation.check();
            return slots == chunk.getNum_values() ? null : reading(this::read);
        }

        private ParquetPage read() throws IOException {
            ParquetPage page = ParquetPage.read(in);
            page.verify(Objects.requireNonNull(chunk.getCodec()));
            slots += page.slots();
            if (slots > chunk.getNum_values()) {
                throw new IOException("A column has more values than the footer says");
            }
            return page;
        }

        @Override
        public void close() {}
    }

    /** Ends with the chunk, so that the next chunk needs no seek backwards, which on object storage is a new request. */
    private static final class Limited extends InputStream {
        private final InputStream in;
        private long remaining;

        Limited(InputStream in, long length) {
            this.in = in;
            this.remaining = length;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int count = remaining <= 0 ? -1 : in.read(target, offset, (int) Math.min(length, remaining));
            remaining -= Math.max(0, count);
            return count;
        }
    }
}
