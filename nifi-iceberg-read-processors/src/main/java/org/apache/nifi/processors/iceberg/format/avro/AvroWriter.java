package org.apache.nifi.processors.iceberg.format.avro;

import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.List;
import org.apache.avro.file.DataFileConstants;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.format.encode.BlockWriter;
import org.apache.nifi.processors.iceberg.format.encode.ColumnEncoding;
import org.apache.nifi.processors.iceberg.format.encode.OutputBuffer;
import org.apache.nifi.processors.iceberg.resource.Resources;

/** An Avro container file without compression, which every Avro reader can open. */
public final class AvroWriter extends BlockWriter {
    private final String schema;
    private final byte[] syncMarker = new byte[DataFileConstants.SYNC_SIZE];

    public AvroWriter(Types.StructType type, Resources resources) {
        super("application/avro-binary", columns(type), "", resources);
        this.schema = AvroOutputSchema.of(type, AvroOutputSchema::exact).toString();
        new SecureRandom().nextBytes(syncMarker);
    }

    private static List<ColumnEncoding> columns(Types.StructType type) {
        return type.fields().stream()
                .map(field -> new ColumnEncoding(
                        new byte[0],
                        vector -> AvroValueEncoders.field(field, vector),
                        type.fields().size()))
                .toList();
    }

    @Override
    public String fileExtension() {
        return ".avro";
    }

    @Override
    public void writeHeader(OutputStream out) throws IOException {
        OutputBuffer header = new OutputBuffer(1024);
        header.put(DataFileConstants.MAGIC);
        AvroValueEncoders.zigzag(2, header);
        for (String text :
                List.of(DataFileConstants.SCHEMA, schema, DataFileConstants.CODEC, DataFileConstants.NULL_CODEC)) {
            AvroValueEncoders.WITH_LENGTH.write(text, header);
        }
        AvroValueEncoders.zigzag(0, header);
        header.put(syncMarker);
        header.writeTo(out);
    }

    @Override
    public void writeBlock(int rows, OutputBuffer encoded, OutputStream out) throws IOException {
        OutputBuffer sizes = new OutputBuffer(20);
        AvroValueEncoders.zigzag(rows, sizes);
        AvroValueEncoders.zigzag(encoded.size(), sizes);
        sizes.writeTo(out);
        encoded.writeTo(out);
        out.write(syncMarker);
    }
}
