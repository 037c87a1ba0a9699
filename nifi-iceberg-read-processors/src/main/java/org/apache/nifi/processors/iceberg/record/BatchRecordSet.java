package org.apache.nifi.processors.iceberg.record;

import java.util.function.IntFunction;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.RecordSet;
import org.jspecify.annotations.Nullable;

/** The rows of one file, which the writer pulls from its side of the service proxy. */
final class BatchRecordSet implements RecordSet {
    private final RecordSchema schema;
    private final Source<Batch> batches;
    private final IcebergToRecordConverter converter;
    private @Nullable IntFunction<Record> records;
    private int size;
    private int row;
    private @Nullable Record last;
    private @Nullable RuntimeException failure;

    BatchRecordSet(RecordSchema schema, Source<Batch> batches, IcebergToRecordConverter converter) {
        this.schema = schema;
        this.batches = batches;
        this.converter = converter;
    }

    @Override
    public RecordSchema getSchema() {
        return schema;
    }

    @Override
    public @Nullable Record next() {
        try {
            while (records == null || row == size) {
                Batch batch = pull();
                if (batch == null) {
                    last = null;
                    return null;
                }
                records = converter.records(batch);
                size = batch.size();
                row = 0;
            }
            last = records.apply(row++);
            return last;
        } catch (RuntimeException ours) {
            failure = ours;
            throw ours;
        }
    }

    /** The proxy has set the writer's class loader, through which Iceberg and Hadoop would find none of their classes. */
    private @Nullable Batch pull() {
        Thread thread = Thread.currentThread();
        ClassLoader writers = thread.getContextClassLoader();
        thread.setContextClassLoader(BatchRecordSet.class.getClassLoader());
        try {
            return batches.next();
        } finally {
            thread.setContextClassLoader(writers);
        }
    }

    /** The row that the writer is busy with, if any. */
    @Nullable
    Record last() {
        return last;
    }

    /** Throws what the rows threw, however the writer wrapped or swallowed it. */
    void rethrowFailure() {
        if (failure != null) {
            throw failure;
        }
    }
}
