package org.apache.nifi.processors.iceberg.read.column;

import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.filter.PrunedColumn;
import org.jspecify.annotations.Nullable;

/** The values of Iceberg's metadata columns. */
final class MetadataValues {
    private MetadataValues() {}

    /** @param stored reads the column from the file, where the row lineage of rewritten rows is kept */
    static Function<RowRun, Vector> of(
            Types.NestedField field,
            TableFields table,
            ContentFile<?> file,
            Supplier<Function<RowRun, Vector>> stored) {
        int id = field.fieldId();
        if (id == MetadataColumns.FILE_PATH.fieldId()) {
            return constant(field, file.location());
        }
        if (id == MetadataColumns.SPEC_ID.fieldId()) {
            return constant(field, file.specId());
        }
        if (id == MetadataColumns.ROW_POSITION.fieldId()) {
            return run -> longs(field, run, run::position);
        }
        if (id == MetadataColumns.PARTITION_COLUMN_ID) {
            return constant(
                    field,
                    field.type().isStructType()
                            ? field.type().asStructType().fields().stream()
                                    .map(part ->
                                            table.partitionValue(file, part.fieldId() - PrunedColumn.FIRST_ADDED_ID))
                                    .toList()
                            : null);
        }
        Long firstRowId = file.firstRowId();
        if (id == MetadataColumns.ROW_ID.fieldId()) {
            return firstRowId == null
                    ? stored.get()
                    : inherited(field, stored.get(), position -> firstRowId + position);
        }
        if (id == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId()) {
            Long sequenceNumber = file.dataSequenceNumber();
            return firstRowId == null
                    ? stored.get()
                    : inherited(field, stored.get(), position -> known(sequenceNumber));
        }
        throw IcebergReadException.unsupported("the metadata column " + field.name() + " is not supported");
    }

    private static long known(@Nullable Long sequenceNumber) {
        if (sequenceNumber == null) {
            throw IcebergReadException.unsupported(
                    "its rows inherit " + MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.name()
                            + " from a sequence number that a catalog's own scan plan does not give");
        }
        return sequenceNumber;
    }

    private static Function<RowRun, Vector> constant(Types.NestedField field, @Nullable Object value) {
        ConstantColumn constant = new ConstantColumn(field.type(), value);
        return run -> constant.rows(run.size(), null);
    }

    private static Function<RowRun, Vector> inherited(
            Types.NestedField field, Function<RowRun, Vector> stored, LongUnaryOperator fromPosition) {
        return run -> {
            LongVector own = (LongVector) stored.apply(run);
            return longs(
                    field,
                    run,
                    row -> own.isNull(row) ? fromPosition.applyAsLong(run.position(row)) : own.values()[row]);
        };
    }

    private static Vector longs(Types.NestedField field, RowRun run, IntToLongFunction valueOfRow) {
        long[] values = new long[run.size()];
        Arrays.setAll(values, valueOfRow);
        return new LongVector(field.type(), values.length, null, values);
    }
}
