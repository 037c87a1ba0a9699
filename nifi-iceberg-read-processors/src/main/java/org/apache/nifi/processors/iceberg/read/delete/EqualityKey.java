package org.apache.nifi.processors.iceberg.read.delete;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.RowKeys;
import org.apache.nifi.processors.iceberg.batch.StructVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.read.column.TableFields;
import org.apache.nifi.processors.iceberg.read.scan.FileScan;

/**
 * The fields by which an equality delete file matches rows.
 *
 * @param columns for each id, a column that leads to that field alone; one struct may be there more than once
 */
record EqualityKey(List<Integer> fieldIds, Types.StructType columns) {
    static EqualityKey of(DeleteFile file, TableFields table) {
        try {
            return named(file, table);
        } catch (IcebergReadException failure) {
            throw FileScan.cannotRead(file, failure);
        }
    }

    private static EqualityKey named(DeleteFile file, TableFields table) {
        if (file.equalityFieldIds() == null || file.equalityFieldIds().isEmpty()) {
            throw IcebergReadException.data("the manifest names none of its key columns");
        }
        List<Integer> ids = file.equalityFieldIds().stream().distinct().sorted().toList();
        return new EqualityKey(
                ids, Types.StructType.of(ids.stream().map(table::pathTo).toList()));
    }

    /** A field of a NULL struct counts as NULL, so the structs on the way are no part of the key. */
    RowKeys keysOf(Batch batch) {
        List<Vector> values = new ArrayList<>();
        for (int index = 0; index < fieldIds.size(); index++) {
            Types.NestedField field = columns.fields().get(index);
            Vector vector = batch.column(index);
            while (field.fieldId() != fieldIds.get(index)) {
                field = field.type().asStructType().fields().getFirst();
                vector = ((StructVector) vector).fields().getFirst();
            }
            values.add(vector);
        }
        return new RowKeys(values);
    }
}
