package org.apache.nifi.processors.iceberg.flow.query;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BatchBuilder;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.record.RecordColumns;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFile;
import org.apache.nifi.processors.iceberg.sql.context.HeldTable;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** The records of an input FlowFile. They are read before any query runs, so an input that is malformed gives no output. */
final class InputTable implements HeldTable {
    /** A paused request keeps this much, and the rest is on disk. */
    private static final long HEAP_BYTES = 2 << 20;

    private static final long BATCH_BYTES = 512 << 10;
    private static final String PURPOSE = "the records of a FlowFile";

    private final Types.StructType type;
    private final Resources resources;
    private final MemoryAccount memory;
    private final List<Supplier<Batch>> batches = new ArrayList<>();

    private @Nullable SpillFile file;
    private long size;

    private InputTable(Types.StructType type, Resources resources) {
        this.type = type;
        this.resources = resources;
        this.memory = resources.memory().elastic(PURPOSE);
    }

    static InputTable read(Run run, ProcessSession session, FlowFile input, RecordReaderFactory readers) {
        run.admit();
        try (InputStream content = session.read(input);
                RecordReader reader = readers.createRecordReader(input, content, run.logger())) {
            RecordColumns columns = new RecordColumns(reader.getSchema());
            InputTable table = new InputTable(columns.type(), run.resources());
            BatchBuilder rows = new BatchBuilder(columns.type(), 1);
            for (Record record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
                rows.append(columns.valuesOf(record));
                if (rows.size() == Batch.PREFERRED_ROWS || rows.bytes() >= BATCH_BYTES) {
                    run.check();
                    table.add(rows.build());
                    rows = new BatchBuilder(columns.type(), rows.size());
                }
            }
            if (rows.size() > 0) {
                table.add(rows.build());
            }
            return table;
        } catch (SchemaNotFoundException failure) {
            throw new IcebergReadException(
                    ErrorKind.CONFIGURATION,
                    "The Record Reader has no schema for the FlowFile: " + failure.getMessage(),
                    failure);
        } catch (IOException | MalformedRecordException | RuntimeException | StackOverflowError failure) {
            throw Failures.withContext("Cannot read the FlowFile's records", failure);
        }
    }

    private void add(Batch batch) {
        size += batch.size();
        if (memory.bytes() + batch.bytes() <= HEAP_BYTES && memory.tryReserve(batch.bytes())) {
            batches.add(() -> batch);
            return;
        }
        SpillFile disk = file == null ? resources.spills().create(PURPOSE) : file;
        file = disk;
        SpillFile.Block block = disk.write(batch);
        batches.add(() -> disk.read(block, type));
    }

    @Override
    public Types.StructType type() {
        return type;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public List<Supplier<Batch>> batches() {
        return batches;
    }
}
