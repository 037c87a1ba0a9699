package org.apache.nifi.processors.iceberg.record;

import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.util.DataTypeUtils;
import org.jspecify.annotations.Nullable;

/** Puts a Record Writer's failure into words that name the column and the way out. NiFi's own seldom do. */
final class WriterFailures {
    private WriterFailures() {}

    static IcebergReadException cannotStart(Exception failure) {
        return new IcebergReadException(
                kindOf(failure),
                "Cannot set up the Record Writer: " + Failures.explain(failure).getMessage(),
                failure);
    }

    static IcebergReadException cannotWrite(@Nullable Record row, RecordSchema writerSchema, Exception failure) {
        String cause = Failures.explain(failure).getMessage();
        if (row == null) {
            return new IcebergReadException(kindOf(failure), "The Record Writer failed: " + cause, failure);
        }
        for (RecordField field : writerSchema.getFields()) {
            Object value = row.getValue(field);
            String name = field.getFieldName();
            if (!fits(value, field)) {
                return new IcebergReadException(
                        ErrorKind.DATA,
                        "Column '" + name + "' holds " + (value == null ? "a NULL" : "a value")
                                + " that does not fit the type "
                                + field.getDataType() + " in the Record Writer's schema (" + cause
                                + "). Change that schema, or let the writer inherit the record schema.",
                        failure);
            }
            Optional<String> notFinite =
                    failure instanceof NumberFormatException ? notFinite(name, value) : Optional.empty();
            if (notFinite.isPresent()) {
                return new IcebergReadException(
                        ErrorKind.DATA,
                        notFinite.get()
                                + ", which the Record Writer cannot write. Set Allow Scientific Notation to true"
                                + " on a JSON writer, or set Output Format to json-lines.",
                        failure);
            }
        }
        return new IcebergReadException(
                ErrorKind.DATA,
                "The Record Writer cannot write a row: " + cause
                        + ". Check its schema, or choose an Output Format that needs no Record Writer.",
                failure);
    }

    /** A schema registry that cannot be reached may answer later. Anything else needs a change to the writer. */
    private static ErrorKind kindOf(Exception failure) {
        return Failures.explain(failure).kind() == ErrorKind.TRANSIENT ? ErrorKind.TRANSIENT : ErrorKind.CONFIGURATION;
    }

    private static boolean fits(@Nullable Object value, RecordField field) {
        if (value == null) {
            return field.isNullable();
        }
        try {
            // Writers with a pattern of their own parse such text; only they can judge it.
            if (!(value instanceof String && field.getDataType().getFormat() != null)) {
                DataTypeUtils.convertType(value, field.getDataType(), field.getFieldName());
            }
            return true;
        } catch (RuntimeException refused) {
            return value instanceof Temporal;
        }
    }

    private static Optional<String> notFinite(String path, @Nullable Object value) {
        return switch (value) {
            case Number number
            when !Double.isFinite(number.doubleValue()) -> Optional.of("Column '" + path + "' holds " + number);
            case Record record ->
                record.toMap().entrySet().stream()
                        .flatMap(field -> notFinite(path + "." + field.getKey(), field.getValue()).stream())
                        .findFirst();
            case Map<?, ?> map -> notFinite(path, map.values().toArray());
            case Object[] elements ->
                Arrays.stream(elements)
                        .flatMap(element -> notFinite(path, element).stream())
                        .findFirst();
            case null, default -> Optional.empty();
        };
    }
}
