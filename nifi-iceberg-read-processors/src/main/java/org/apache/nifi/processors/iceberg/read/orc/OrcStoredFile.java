package org.apache.nifi.processors.iceberg.read.orc;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowScope;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StagedRows;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredFile;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/** An ORC file. A slice has the stripes whose first byte it holds. */
public final class OrcStoredFile implements StoredFile<TypeDescription> {
    private static final int MOST_ROWS = 1024;

    /** A column has about three streams, each with a buffer. */
    private static final int STREAMS_PER_COLUMN = 3;

    private final FileBytes bytes;
    private final Reader reader;

    public OrcStoredFile(FileBytes bytes) throws IOException {
        if (bytes.length() == 0) {
            throw IcebergReadException.data("it is empty");
        }
        OrcFile.ReaderOptions options = OrcFile.readerOptions(new Configuration(false))
                .filesystem(new OneFile(bytes))
                .maxLength(bytes.length())
                .useUTCTimestamp(true);
        this.bytes = bytes;
        reader = OrcFile.createReader(new Path("orc"), options);
        // Iceberg's days are proleptic whichever calendar the file claims, so ORC must not convert between the two.
        options.convertToProlepticGregorian(reader.writerUsedProlepticGregorian());
    }

    @Override
    public StoredField<TypeDescription> schema() {
        return OrcFileSchema.describe(reader.getSchema());
    }

    @Override
    public StoredRows rows(StoredField<TypeDescription> projection, RowScope scope) throws IOException {
        scope.checkRowCount(reader.getNumberOfRows());
        ColumnStatistics[] statistics = reader.getStatistics();
        if (StagedRows.isNeeded(
                projection.children().size(),
                heapOf(projection, statistics),
                bytes.resources().memory())) {
            // Every pass must give the same rows, whichever columns it has.
            return new StagedRows<>(
                    projection,
                    column -> heapOf(column, statistics),
                    bytesPerRow(projection, statistics),
                    List.of(some -> read(some, scope.unfiltered(), statistics)),
                    bytes.resources());
        }
        return read(projection, scope, statistics);
    }

    /** ORC's reader holds what a stripe has of the columns. */
    private long heapOf(StoredField<TypeDescription> field, ColumnStatistics[] statistics) {
        long buffers = reader.getCompressionKind() == CompressionKind.NONE
                ? 0
                : (long) STREAMS_PER_COLUMN * reader.getCompressionSize();
        int stripes = Math.max(1, reader.getStripes().size());
        return field.tree()
                .mapToInt(below -> below.source().getId())
                .filter(id -> id < statistics.length)
                .mapToLong(id -> buffers
                        + (statistics[id].getBytesOnDisk() > 0
                                        ? statistics[id].getBytesOnDisk()
                                        : bytes.length() / statistics.length)
                                / stripes)
                .sum();
    }

    private StoredRows read(StoredField<TypeDescription> projection, RowScope scope, ColumnStatistics[] statistics)
            throws IOException {
        MemoryAccount memory = bytes.memory().child("a stripe of an ORC file");
        long rowBytes = bytesPerRow(projection, statistics);
        memory.reserve(
                Math.min(heapOf(projection, statistics), bytes.length() + 16L * ReadLimits.MEGABYTE) + 2 * rowBytes);
        boolean[] included = new boolean[reader.getSchema().getMaximumId() + 1];
        projection.tree().forEach(field -> included[field.source().getId()] = true);
        Reader.Options options = reader.options().include(included).range(scope.start(), scope.end() - scope.start());
        if (scope.filter() != null) {
            OrcPruning.apply(scope.filter(), projection, options);
        }
        RecordReader records = reader.rows(options);
        VectorizedRowBatch batch = reader.getSchema()
                .createRowBatch(Math.clamp(
                        ReadLimits.BATCH_BYTES / Math.max(rowBytes, (long) Long.BYTES * included.length),
                        1,
                        MOST_ROWS));
        List<Function<RowSelection, Vector>> columns = projection.children().stream()
                .map(field -> OrcVectors.column(field, projection.source(), batch))
                .toList();
        return new StoredRows() {
            private long position;

            @Override
            public int next() throws IOException {
                position = records.getRowNumber();
                return records.nextBatch(batch) ? batch.size : 0;
            }

            @Override
            public long firstPosition() {
                return position;
            }

            @Override
            public Vector column(int index, RowSelection rows) {
                return columns.get(index).apply(rows);
            }

            @Override
            public void close() throws IOException {
                try (memory) {
                    records.close();
                }
            }
        };
    }

    private long bytesPerRow(StoredField<TypeDescription> projection, ColumnStatistics[] statistics) {
        long rows = Math.max(1, reader.getNumberOfRows());
        return projection
                .tree()
                .mapToInt(field -> field.source().getId())
                .mapToLong(id -> Long.BYTES
                        + (id < statistics.length
                                ? Math.clamp(OrcFileSchema.valueBytes(statistics[id]) / rows, 0, Integer.MAX_VALUE)
                                : 0))
                .sum();
    }

    /** ORC reads only through a Hadoop file system, and needs no more of one than this. */
    private static final class OneFile extends FilterFileSystem {
        private final FileBytes bytes;

        private OneFile(FileBytes bytes) {
            this.bytes = bytes;
        }

        @Override
        public FSDataInputStream open(Path path) {
            return new FSDataInputStream(new Input(bytes));
        }
    }

    private static final class Input extends FSInputStream {
        private final FileBytes bytes;
        private long position;

        private Input(FileBytes bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read() throws IOException {
            return position < bytes.length() ? bytes.read(position++, 1)[0] & 0xFF : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            bytes.read(position, target, offset, length);
            position += length;
            return length;
        }

        @Override
        public void seek(long to) {
            position = to;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public boolean seekToNewSource(long to) {
            return false;
        }
    }
}
