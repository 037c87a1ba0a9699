package org.apache.nifi.processors.iceberg.format;

import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.List;
import org.apache.avro.file.DataFileConstants;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Workers;

/** An Avro container file without compression, which every Avro reader can open. */
final class AvroWriter extends BlockWriter {
    private final Types.StructType type;
    private final String schema;
    private final byte[] syncMarker = new byte[DataFileConstants.SYNC_SIZE];

    AvroWriter(Types.StructType type, Workers workers, Cancellation cancellation) {
        super("application/avro-binary", workers, cancellation);
        this.type = type;
        this.schema = AvroSchemas.of(type, AvroSchemas::exact).toString();
        new SecureRandom().nextBytes(syncMarker);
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
    ValueEncoder rowEncoder(Batch batch) {
        return AvroValues.record(type.fields(), batch.columns());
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
