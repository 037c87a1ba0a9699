package org.apache.nifi.processors.iceberg.read;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** An Avro file. A slice has the blocks whose first byte it holds. */
final class AvroStoredFile implements StoredFile<Schema> {
    private static final int LONGEST_BLOCK_HEADER = 20;

    private final FileBytes bytes;
    private final Input input = new Input();
    private final Rows rows = new Rows();
    private final DataFileReader<List<?>> reader;

    AvroStoredFile(FileBytes bytes) throws IOException {
        this.bytes = bytes;
        reader = new DataFileReader<>(input, rows);
        // Avro's reader takes the end of a truncated file for the end of its rows.
        byte[] marker = bytes.read(reader.previousSync() - DataFileConstants.SYNC_SIZE, DataFileConstants.SYNC_SIZE);
        if (!Arrays.equals(marker, bytes.read(bytes.length() - marker.length, marker.length))) {
            throw IcebergReadException.data("it is truncated, as it does not end with Avro's block marker");
        }
    }

    @Override
    public StoredField<Schema> schema() {
        return AvroSchemas.describe(reader.getSchema());
    }

    @Override
    public StoredRows rows(StoredField<Schema> projection, RowScope scope) throws IOException {
        long block = reader.previousSync();
        long position = 0;
        while (block < Math.min(scope.start(), bytes.length())) {
            byte[] header = new byte[LONGEST_BLOCK_HEADER];
            input.seek(block);
            input.readFully(header, (int) Math.min(header.length, bytes.length() - block));
            ByteArrayInputStream rest = new ByteArrayInputStream(header);
            BinaryDecoder decoder = DecoderFactory.get().directBinaryDecoder(rest, null);
            position += decoder.readLong();
            block += ReadLimits.allocatable(decoder.readLong(), "a block");
            block += header.length - rest.available() + DataFileConstants.SYNC_SIZE;
        }
        reader.seek(block);
        rows.values = AvroValues.of(projection);
        return new Blocks((Types.StructType) projection.vectorType(), scope, position);
    }

    private final class Blocks implements StoredRows {
        private final Types.StructType type;
        private final RowScope scope;
        private long position;
        private Batch batch;

        private Blocks(Types.StructType type, RowScope scope, long position) {
            this.type = type;
            this.scope = scope;
            this.position = position;
            this.batch = new BatchBuilder(type, 0).build();
        }

        @Override
        public int next() {
            position += batch.size();
            BatchBuilder builder = new BatchBuilder(type, 256);
            while (builder.size() < Batch.PREFERRED_ROWS
                    && builder.bytes() < ReadLimits.BATCH_BYTES
                    && reader.previousSync() < scope.end()
                    && reader.hasNext()) {
                builder.append(reader.next());
            }
            batch = builder.build();
            if (batch.size() == 0 && reader.previousSync() < scope.end()) {
                scope.checkRowCount(position);
            }
            return batch.size();
        }

        @Override
        public long firstPosition() {
            return position;
        }

        @Override
        public Vector column(int index, Selection selected) {
            return selected.of(batch.column(index));
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }

    private static final class Rows implements DatumReader<List<?>> {
        private AvroValues.@Nullable Reader values;

        @Override
        public void setSchema(Schema schema) {}

        @Override
        public List<?> read(@Nullable List<?> reuse, Decoder decoder) throws IOException {
            return (List<?>)
                    Objects.requireNonNull(Objects.requireNonNull(values).read(decoder));
        }
    }

    /** Avro reads a few kilobytes at a time, which must not be a request each. */
    private final class Input implements SeekableInput {
        private byte[] window = new byte[0];
        private long windowStart;
        private long position;

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (position >= bytes.length()) {
                return -1;
            }
            if (position < windowStart || position >= windowStart + window.length) {
                int size = bytes.isRemote() ? 4 * ReadLimits.MEGABYTE : 16 << 10;
                window = bytes.read(position, Math.min(size, bytes.length() - position));
                windowStart = position;
            }
            int count = (int) Math.min(length, windowStart + window.length - position);
            System.arraycopy(window, (int) (position - windowStart), target, offset, count);
            position += count;
            return count;
        }

        private void readFully(byte[] target, int length) throws IOException {
            for (int done = 0; done < length; ) {
                done += read(target, done, length - done);
            }
        }

        @Override
        public void seek(long to) {
            position = to;
        }

        @Override
        public long tell() {
            return position;
        }

        @Override
        public long length() {
            return bytes.length();
        }

        @Override
        public void close() {}
    }
}
