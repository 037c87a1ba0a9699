package org.apache.nifi.processors.iceberg.record;

import java.time.temporal.Temporal;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordField;
import org.jspecify.annotations.Nullable;

/** A Record on an array. As a MapRecord it keeps NiFi's rules for aliases, defaults and changes, which scripts rely on. */
final class ArrayRecord extends MapRecord {
    private final FieldValues values;

    ArrayRecord(FieldValues.Layout layout, @Nullable Object[] values) {
        this(layout, new FieldValues(layout, values));
    }

    private ArrayRecord(FieldValues.Layout layout, FieldValues values) {
        super(layout.schema(), values);
        this.values = values;
    }

    @Override
    public @Nullable Object getValue(RecordField field) {
        Object value = values.get(field.getFieldName());
        return value == null ? super.getValue(field) : value;
    }

    @Override
    public @Nullable String getAsString(String name) {
        return getAsString(
                name,
                getSchema().getDataType(name).map(type -> type.getFormat()).orElse(null));
    }

    @Override
    public @Nullable String getAsString(String name, @Nullable String format) {
        return getValue(name) instanceof Temporal time
                ? NifiTemporals.text(name, time, format)
                : super.getAsString(name, format);
    }

    @Override
    public @Nullable String getAsString(RecordField field, @Nullable String format) {
        Object value = getValue(field);
        if (value instanceof String text) {
            return text;
        }
        return value instanceof Temporal time
                ? NifiTemporals.text(field.getFieldName(), time, format)
                : super.getAsString(field, format);
    }
}
