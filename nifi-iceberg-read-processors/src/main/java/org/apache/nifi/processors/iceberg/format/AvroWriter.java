package org.apache.nifi.processors.iceberg.format;

import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.List;
import org.apache.avro.file.DataFileConstants;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** An Avro container file without compression, which every Avro reader can open. */
final class AvroWriter extends BlockWriter {
    private final String schema;
    private final byte[] syncMarker = new byte[DataFileConstants.SYNC_SIZE];

    AvroWriter(Types.StructType type, Workers workers, Cancellation cancellation) {
        super("application/avro-binary", columns(type), "", workers, cancellation);
        this.schema = AvroSchemas.of(type, AvroSchemas::exact).toString();
        new SecureRandom().nextBytes(syncMarker);
    }

    private static List<ColumnEncoding> columns(Types.StructType type) {
        return type.fields().stream()
                .map(field -> new ColumnEncoding(
                        new byte[0],
                        vector -> AvroValues.field(field, vector),
                        type.fields().size()))
                .toList();
    }

    @Override
    public String fileExtension() {
        return ".avro";
    }

    @Override
    void writeHeader(OutputStream out) throws IOException {
        OutputBuffer header = new OutputBuffer(1024);
        header.put(DataFileConstants.MAGIC);
        AvroValues.zigzag(2, header);
        for (String text :
                List.of(DataFileConstants.SCHEMA, schema, DataFileConstants.CODEC, DataFileConstants.NULL_CODEC)) {
            AvroValues.WITH_LENGTH.write(text, header);
        }
        AvroValues.zigzag(0, header);
        header.put(syncMarker);
        header.writeTo(out);
    }

    @Override
    void writeBlock(int rows, OutputBuffer encoded, OutputStream out) throws IOException {
        OutputBuffer sizes = new OutputBuffer(20);
        AvroValues.zigzag(rows, sizes);
        AvroValues.zigzag(encoded.size(), sizes);
        sizes.writeTo(out);
        encoded.writeTo(out);
        out.write(syncMarker);
    }
}
