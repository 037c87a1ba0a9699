package org.apache.nifi.processors.iceberg.lookup;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.format.text.ValueText;
import org.apache.nifi.processors.iceberg.record.RowRecords;
import org.apache.nifi.serialization.record.Record;

/** How the rows of one schema are kept: the columns to return, then the other key columns, then a count. */
final class LookupLayout {
    private static final Types.NestedField COUNT =
            Types.NestedField.required(Integer.MAX_VALUE, "count", Types.LongType.get());

    final int schemaId;
    final Types.StructType read;
    final Types.StructType stored;
    final List<Types.NestedField> keys;

    private final int[] keyPositions;
    private final RowRecords records;

    LookupLayout(Schema schema, LookupSettings settings) {
        schemaId = schema.schemaId();
        keys = keysOf(schema, settings);
        List<Types.NestedField> fields =
                new ArrayList<>(settings.columns().select(schema).fields());
        // A record that finds no row gets the same schema as one that does.
        Types.StructType returned = Types.StructType.of(
                fields.stream().map(Types.NestedField::asOptional).toList());
        keys.stream().filter(key -> !fields.contains(key)).forEach(fields::add);
        for (Types.NestedField field : fields) {
            if (schema.findField(field.fieldId()) == null) {
                throw IcebergReadException.configuration(
                        "A lookup can use only the table's own columns, and " + field.name() + " is not one");
            }
        }
        read = Types.StructType.of(fields);
        keyPositions = keys.stream().mapToInt(fields::indexOf).toArray();
        fields.add(COUNT);
        stored = Types.StructType.of(fields);
        records = new RowRecords(returned, settings.temporalValues());
    }

    private static List<Types.NestedField> keysOf(Schema schema, LookupSettings settings) {
        List<Types.NestedField> keys = (settings.keys().isEmpty()
                        ? TypeUtil.select(schema.asStruct(), schema.identifierFieldIds())
                        : settings.keys().select(schema))
                .fields();
        if (keys.isEmpty()) {
            throw IcebergReadException.configuration(
                    "Table " + settings.table() + " has no identifier fields. Name the key in Key Columns");
        }
        for (Types.NestedField key : keys) {
            if (!key.type().isPrimitiveType()) {
                throw IcebergReadException.configuration(
                        "A lookup's key must be made of top-level columns of primitive types, and %s is %s"
                                .formatted(key.name(), key.type()));
            }
        }
        return keys;
    }

    /** @param rows start with the columns that are read */
    Batch counted(Batch rows, long[] counts) {
        List<Vector> columns =
                new ArrayList<>(rows.columns().subList(0, read.fields().size()));
        columns.add(new LongVector(COUNT.type(), rows.size(), null, counts));
        return new Batch(stored, columns, rows.size());
    }

    List<Vector> keyColumns(Batch rows) {
        List<Vector> columns = new ArrayList<>(keyPositions.length);
        for (int position : keyPositions) {
            columns.add(rows.column(position));
        }
        return columns;
    }

    static int hash(byte[] key, int length) {
        return MurmurHash3.hash32x86(key, 0, length, 0);
    }

    String keyInWords(CountedRow row) {
        return Arrays.stream(keyPositions)
                .mapToObj(position -> read.fields().get(position).name() + " = "
                        + ValueText.of(row.batch().column(position)).apply(row.index()))
                .collect(Collectors.joining(", "));
    }

    Record record(CountedRow row) {
        return records.of(row.batch(), row.index());
    }
}
