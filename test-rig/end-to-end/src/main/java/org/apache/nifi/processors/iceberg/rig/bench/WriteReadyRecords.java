package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.RecordSet;

/** Runs inside NiFi. Gives a Record Writer the records of a small file over and over, and discards what it writes. */
public final class WriteReadyRecords extends AbstractProcessor {
    static final String READER = "reader";
    static final String WRITER = "writer";
    static final String FILE = "file";
    static final String COUNT = "count";

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(
                new PropertyDescriptor.Builder()
                        .name(READER)
                        .identifiesControllerService(RecordReaderFactory.class)
                        .build(),
                new PropertyDescriptor.Builder()
                        .name(WRITER)
                        .identifiesControllerService(RecordSetWriterFactory.class)
                        .build(),
                new PropertyDescriptor.Builder()
                        .name(FILE)
                        .addValidator(Validator.VALID)
                        .build(),
                new PropertyDescriptor.Builder()
                        .name(COUNT)
                        .addValidator(Validator.VALID)
                        .build());
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        RecordSetWriterFactory factory = context.getProperty(WRITER).asControllerService(RecordSetWriterFactory.class);
        try {
            List<Record> sample = read(context);
            RecordSet records =
                    new Cycle(sample).limit(context.getProperty(COUNT).asInteger());
            RecordSchema schema = factory.getSchema(Map.of(), records.getSchema());
            try (RecordSetWriter writer =
                    factory.createWriter(getLogger(), schema, OutputStream.nullOutputStream(), Map.of())) {
                session.adjustCounter(COUNT, writer.write(records).getRecordCount(), true);
            }
        } catch (IOException | MalformedRecordException | SchemaNotFoundException failure) {
            throw new ProcessException(failure);
        }
    }

    private List<Record> read(ProcessContext context)
            throws IOException, MalformedRecordException, SchemaNotFoundException {
        byte[] content = Files.readAllBytes(Path.of(context.getProperty(FILE).getValue()));
        RecordReaderFactory factory = context.getProperty(READER).asControllerService(RecordReaderFactory.class);
        List<Record> sample = new ArrayList<>();
        try (RecordReader reader =
                factory.createRecordReader(Map.of(), new ByteArrayInputStream(content), content.length, getLogger())) {
            for (Record record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
                sample.add(record);
            }
        }
        return sample;
    }

    private static final class Cycle implements RecordSet {
        private final List<Record> sample;
        private int next;

        Cycle(List<Record> sample) {
            this.sample = sample;
        }

        @Override
        public RecordSchema getSchema() {
            return sample.getFirst().getSchema();
        }

        @Override
        public Record next() {
            return sample.get(next++ % sample.size());
        }
    }
}
