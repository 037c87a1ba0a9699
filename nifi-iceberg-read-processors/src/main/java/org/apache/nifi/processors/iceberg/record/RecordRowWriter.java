package org.apache.nifi.processors.iceberg.record;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Types;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.format.encode.RowWriter;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.RecordSet;
import org.jspecify.annotations.Nullable;

/** Writes rows through the user's Record Writer, and crosses its service proxy once for each file. */
public final class RecordRowWriter implements RowWriter {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Types.StructType type;
    private final RecordSetWriterFactory factory;
    private final RecordSchemas schemas;
    private final Map<String, String> variables;
    private final ComponentLog logger;
    private @Nullable Boolean printsClockTime;

    /** @param variables the attributes that the writer's Expression Language may use */
    public RecordRowWriter(
            Types.StructType type,
            RecordSetWriterFactory factory,
            TemporalValues temporalValues,
            Map<String, String> variables,
            ComponentLog logger) {
        this.type = type;
        this.factory = factory;
        this.schemas = new RecordSchemas(temporalValues);
        this.variables = variables;
        this.logger = logger;
    }

    @Override
    public String fileExtension() {
        return "";
    }

    @Override
    public Map<String, String> write(Source<Batch> rows, OutputStream out) throws IOException {
        BorrowedOutput borrowed = new BorrowedOutput(out);
        OutputStream buffered = new BufferedOutputStream(borrowed, BUFFER_BYTES);
        RecordSchema schema = schemas.forWriter(type);
        RecordSchema writerSchema;
        RecordSetWriter writer;
        try {
            writerSchema = factory.getSchema(variables, schema);
            writer = factory.createWriter(logger, writerSchema, buffered, variables);
        } catch (SchemaNotFoundException | IOException | RuntimeException failure) {
            borrowed.rethrowFailure();
            throw WriterFailures.cannotStart(failure);
        }
        String mimeType = writer.getMimeType();
        WriterFamily family = WriterFamily.of(mimeType);
        BatchRecordSet records = new BatchRecordSet(
                schema, rows, new IcebergToRecordConverter(type, schemas, family, this::printsClockTime));
        Map<String, String> attributes = new HashMap<>();
        Exception failure = null;
        try (writer) {
            attributes.putAll(writer.write(records).getAttributes());
        } catch (IOException | RuntimeException thrown) {
            failure = thrown;
        }
        records.rethrowFailure();
        borrowed.rethrowFailure();
        if (failure != null) {
            throw WriterFailures.cannotWrite(records.last(), writerSchema, family, failure);
        }
        buffered.flush();
        attributes.put(MIME_TYPE, Objects.requireNonNullElse(mimeType, "application/octet-stream"));
        return attributes;
    }

    /** A writer's settings cannot be read, so this has it write one timestamp, and looks for its epoch milliseconds. */
    private synchronized boolean printsClockTime() {
        if (printsClockTime == null) {
            Timestamp sample = Timestamp.from(Instant.parse("2001-02-03T04:05:06.789Z"));
            RecordSchema schema =
                    new SimpleRecordSchema(List.of(new RecordField("sample", RecordFieldType.TIMESTAMP.getDataType())));
            ByteArrayOutputStream written = new ByteArrayOutputStream();
            try (RecordSetWriter writer = factory.createWriter(logger, schema, written, variables)) {
                writer.write(RecordSet.of(schema, new MapRecord(schema, Map.of("sample", sample))));
            } catch (SchemaNotFoundException | IOException | RuntimeException failure) {
                throw WriterFailures.cannotStart(failure);
            }
            printsClockTime = !written.toString(StandardCharsets.UTF_8).contains(Long.toString(sample.getTime()));
        }
        return printsClockTime;
    }
}
