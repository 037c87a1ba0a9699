package org.apache.nifi.processors.iceberg.read.avro;

import java.io.IOException;
import java.io.InputStream;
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
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadLimits;
import org.apache.nifi.processors.iceberg.read.file.RowScope;
import org.apache.nifi.processors.iceberg.read.file.RowSelection;
import org.apache.nifi.processors.iceberg.read.file.StoredField;
import org.apache.nifi.processors.iceberg.read.file.StoredFile;
import org.apache.nifi.processors.iceberg.read.file.StoredRows;
import org.jspecify.annotations.Nullable;

/** An Avro file. A slice has the blocks whose first byte it holds. */
public final class AvroStoredFile implements StoredFile<Schema> {

    private final FileBytes bytes;
    private final Input input = new Input();
    private final Rows rows = new Rows();
    private final DataFileReader<List<?>> reader;

    public AvroStoredFile(FileBytes bytes) throws IOException {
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
        return AvroFileSchema.describe(reader.getSchema());
    }

    @Override
    public StoredRows rows(StoredField<Schema> projection, RowScope scope) {
        rows.values = AvroValueReaders.of(projection);
        return new Blocks(projection.vectorType().asStructType(), scope);
    }

    /** Walks the block headers itself: those before the slice give its first position, and Avro stops at an empty one. */
    private final class Blocks implements StoredRows {
        private final Types.StructType type;
        private final RowScope scope;
        private long nextBlock = reader.previousSync();
        private long rowsLeft;
        private long position;
        private Batch batch;

        private Blocks(Types.StructType type, RowScope scope) {
            this.type = type;
            this.scope = scope;
            this.batch = new BatchBuilder(type, 0).build();
        }

        @Override
        public int next() throws IOException {
            position += batch.size();
            BatchBuilder builder = new BatchBuilder(
                    type, Math.min(256, ReadLimits.rowsOf(type.fields().size())));
            while (builder.size() < Batch.PREFERRED_ROWS
                    && builder.bytes() < ReadLimits.BATCH_BYTES
                    && (rowsLeft > 0 || enterBlock())) {
                builder.append(reader.next());
                rowsLeft--;
            }
            batch = builder.build();
            if (batch.size() == 0 && nextBlock == bytes.length()) {
                scope.checkRowCount(position);
            }
            return batch.size();
        }

        private boolean enterBlock() throws IOException {
            while (nextBlock < Math.min(scope.end(), bytes.length())) {
                long block = nextBlock;
                input.seek(block);
                BinaryDecoder header = DecoderFactory.get().directBinaryDecoder(input, null);
                long count = header.readLong();
                int size = ReadLimits.allocatable(header.readLong(), "a block");
                nextBlock = input.tell() + size + DataFileConstants.SYNC_SIZE;
                if (count < 0 || nextBlock > bytes.length()) {
                    throw IcebergReadException.data("the header of the block at byte " + block + " is corrupt");
                }
                if (block < scope.start()) {
                    position += count;
                } else if (count > 0) {
                    // The block, and its rows both as objects and as a batch.
                    bytes.memory().resize(3L * size);
                    reader.seek(block);
                    rowsLeft = count;
                    return true;
                }
            }
            return false;
        }

        @Override
        public long firstPosition() {
            return position;
        }

        @Override
        public Vector column(int index, RowSelection selected) {
            return selected.of(batch.column(index));
        }

        @Override
        public void close() throws IOException {
            reader.close();
        }
    }

    private static final class Rows implements DatumReader<List<?>> {
        private AvroValueReaders.@Nullable Reader values;

        @Override
        public void setSchema(Schema schema) {}

        @Override
        public List<?> read(@Nullable List<?> reuse, Decoder decoder) throws IOException {
            return (List<?>)
                    Objects.requireNonNull(Objects.requireNonNull(values).read(decoder));
        }
    }

    /** Avro reads a few kilobytes at a time, which must not be a request each. */
    private final class Input extends InputStream implements SeekableInput {
        private byte[] window = new byte[0];
        private long windowStart;
        private long position;

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (position >= bytes.length()) {
                return -1;
            }
            if (position < windowStart || position >= windowStart + window.length) {
                int size = bytes.isRemote() ? 4 * ReadLimits.MEGABYTE : 128 << 10;
                window = bytes.read(position, Math.min(size, bytes.length() - position));
                windowStart = position;
            }
            int count = (int) Math.min(length, windowStart + window.length - position);
            System.arraycopy(window, (int) (position - windowStart), target, offset, count);
            position += count;
            return count;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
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
    }
}
