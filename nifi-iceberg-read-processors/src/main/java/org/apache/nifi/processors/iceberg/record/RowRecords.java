package org.apache.nifi.processors.iceberg.record;

import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.serialization.record.Record;

/** Single rows as Records, for a Record Writer that is not known. Safe for several threads. */
public final class RowRecords {
    private final IcebergToRecordConverter converter;
    private final FieldValues.Layout layout;

    public RowRecords(Types.StructType type, TemporalValues temporalValues) {
        converter =
                new IcebergToRecordConverter(type, new RecordSchemas(temporalValues), WriterFamily.NESTED, () -> false);
        layout = converter.layoutOf(type);
    }

    /** @param batch starts with the columns of the type */
    public Record of(Batch batch, int row) {
        return converter.record(layout, batch.columns(), row);
    }
}
