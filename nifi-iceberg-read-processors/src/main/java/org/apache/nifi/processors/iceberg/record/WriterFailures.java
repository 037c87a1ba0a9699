package org.apache.nifi.processors.iceberg.record;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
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

    /** @param row what the writer was busy with, if anything */
    static IcebergReadException cannotWrite(
            @Nullable Record row, RecordSchema writerSchema, WriterFamily family, Exception failure) {
        IcebergReadException own = ExceptionUtils.throwableOfType(failure, IcebergReadException.class);
        if (own != null) {
            return own;
        }
        String cause = Failures.explain(failure).getMessage();
        // A text writer converts nothing, so no value is to blame.
        if (row == null || family == WriterFamily.TEXT) {
            return new IcebergReadException(kindOf(failure), "The Record Writer failed: " + cause, failure);
        }
        List<RecordField> fields = writerSchema.getFields();
        Optional<String> notFinite = fields.stream()
                .filter(field -> failure instanceof NumberFormatException)
                .flatMap(field -> notFinite(field.getFieldName(), row.getValue(field)).stream())
                .map(fault -> fault + ", which the Record Writer cannot write. Set Allow Scientific Notation to true"
                        + " on a JSON writer, or set Output Format to json-lines.")
                .findFirst();
        Optional<String> misfit = Stream.concat(
                        fields.stream().filter(field -> !converts(row.getValue(field), field)),
                        fields.stream().filter(field -> !field.isNullable() && row.getValue(field) == null))
                .map(field -> "Column '" + field.getFieldName() + "' holds "
                        + (row.getValue(field) == null ? "a NULL" : "a value")
                        + " that does not fit the type " + field.getDataType() + " in the Record Writer's schema ("
                        + cause
                        + "). Change that schema, or let the writer inherit the record schema.")
                .findFirst();
        String general = "The Record Writer cannot write a row: " + cause
                + ". Check its schema, or choose an Output Format that needs no Record Writer.";
        return new IcebergReadException(
                ErrorKind.DATA, notFinite.or(() -> misfit).orElse(general), failure);
    }

    /** A schema registry that cannot be reached may answer later. Anything else needs a change to the writer. */
    private static ErrorKind kindOf(Exception failure) {
        return Failures.mayPass(failure) ? ErrorKind.TRANSIENT : ErrorKind.CONFIGURATION;
    }

    private static boolean converts(@Nullable Object value, RecordField field) {
        // Only the writer can judge a date or a time in text, by its own pattern.
        if (value instanceof String && field.getDataType().getFormat() != null) {
            return true;
        }
        try {
            DataTypeUtils.convertType(value, field.getDataType(), field.getFieldName());
            return true;
        } catch (RuntimeException refused) {
            return false;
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
