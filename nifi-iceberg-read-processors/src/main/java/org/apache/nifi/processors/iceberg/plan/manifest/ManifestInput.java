package org.apache.nifi.processors.iceberg.plan.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.TeeInputStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.JsonUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.jspecify.annotations.Nullable;

/** A manifest or a manifest list, with the {@link ManifestFieldIds} in its header. It is read from its start, once. */
public final class ManifestInput implements InputFile {
    private final InputFile file;
    private final Types.StructType expected;
    private @Nullable Opened opened;

    /** @param body what follows the header as it is stored */
    private record Opened(byte[] header, long storedHeaderBytes, InputStream body, boolean partitionFound) {}

    private ManifestInput(InputFile file, Types.StructType expected) {
        this.file = file;
        this.expected = expected;
    }

    public ManifestInput(FileIO io, ManifestFile manifest, TableLayout layout) {
        this(io.newInputFile(manifest), entryType(layout.spec(manifest.partitionSpecId())));
    }

    private static Types.StructType entryType(PartitionSpec spec) {
        return Types.StructType.of(
                Types.NestedField.required(0, "status", Types.IntegerType.get()),
                Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()),
                Types.NestedField.optional(3, "sequence_number", Types.LongType.get()),
                Types.NestedField.optional(4, "file_sequence_number", Types.LongType.get()),
                Types.NestedField.required(2, "data_file", DataFile.getType(spec.partitionType())));
    }

    static ReadOnlyFileIO forLists(FileIO io) {
        return location -> new ManifestInput(
                io.newInputFile(location), ManifestFile.schema().asStruct());
    }

    /** A view of the table whose FileIO gives Iceberg's own classes its manifests in this way. */
    public static Table through(Table table, TableLayout layout) {
        TableMetadata metadata = ((HasTableOperations) table).operations().current();
        FileIO io = new ReadOnlyFileIO() {
            @Override
            public InputFile newInputFile(String location) {
                boolean list = metadata.snapshots().stream()
                        .anyMatch(snapshot -> location.equals(snapshot.manifestListLocation()));
                return (list ? forLists(table.io()) : table.io()).newInputFile(location);
            }

            @Override
            public InputFile newInputFile(ManifestFile manifest) {
                return new ManifestInput(table.io(), manifest, layout);
            }
        };
        return new BaseTable(new StaticTableOperations(metadata, io), table.name());
    }

    boolean hasPartitionValues() {
        return open().partitionFound();
    }

    private Opened open() {
        if (opened == null) {
            InputStream stream = new BufferedInputStream(file.newStream());
            try {
                opened = readHeader(stream);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            } finally {
                if (opened == null) {
                    IOUtils.closeQuietly(stream);
                }
            }
        }
        return opened;
    }

    private Opened readHeader(InputStream stream) throws IOException {
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        Decoder decoder = DecoderFactory.get().directBinaryDecoder(new TeeInputStream(stream, stored), null);
        byte[] magic = new byte[DataFileConstants.MAGIC.length];
        decoder.readFixed(magic);
        if (!Arrays.equals(magic, DataFileConstants.MAGIC)) {
            throw IcebergReadException.data("it is not an Avro file");
        }
        Map<String, ByteBuffer> properties = new LinkedHashMap<>();
        for (long count = decoder.readMapStart(); count > 0; count = decoder.mapNext()) {
            for (long entry = 0; entry < count; entry++) {
                properties.put(decoder.readString(), decoder.readBytes(null));
            }
        }
        JsonNode schema = JsonUtil.mapper().readTree(ByteBuffers.toByteArray(properties.get(DataFileConstants.SCHEMA)));
        ManifestFieldIds ids = new ManifestFieldIds(schema, expected);
        if (!ids.changed()) {
            return new Opened(stored.toByteArray(), stored.size(), stream, ids.partitionFound());
        }
        properties.put(
                DataFileConstants.SCHEMA, ByteBuffer.wrap(JsonUtil.mapper().writeValueAsBytes(schema)));
        return new Opened(header(properties), stored.size(), stream, ids.partitionFound());
    }

    private static byte[] header(Map<String, ByteBuffer> properties) throws IOException {
        ByteArrayOutputStream header = new ByteArrayOutputStream();
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(header, null);
        encoder.writeFixed(DataFileConstants.MAGIC);
        encoder.writeMapStart();
        encoder.setItemCount(properties.size());
        for (Map.Entry<String, ByteBuffer> property : properties.entrySet()) {
            encoder.writeString(property.getKey());
            encoder.writeBytes(property.getValue());
        }
        encoder.writeMapEnd();
        return header.toByteArray();
    }

    @Override
    public long getLength() {
        return file.getLength() + open().header().length - open().storedHeaderBytes();
    }

    @Override
    public SeekableInputStream newStream() {
        byte[] header = open().header();
        InputStream body = open().body();
        return new SeekableInputStream() {
            private long position;

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int count;
                if (position < header.length) {
                    count = (int) Math.min(length, header.length - position);
                    System.arraycopy(header, (int) position, target, offset, count);
                } else {
                    count = body.read(target, offset, length);
                }
                position += Math.max(0, count);
                return count;
            }

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public long getPos() {
                return position;
            }

            /** Avro goes back to the start once it has seen the magic bytes. */
            @Override
            public void seek(long to) {
                if (to != position && Math.max(to, position) > header.length) {
                    throw new IllegalStateException("A manifest is read in order");
                }
                position = to;
            }

            @Override
            public void close() throws IOException {
                body.close();
            }
        };
    }

    @Override
    public String location() {
        return file.location();
    }

    @Override
    public boolean exists() {
        return file.exists();
    }
}
