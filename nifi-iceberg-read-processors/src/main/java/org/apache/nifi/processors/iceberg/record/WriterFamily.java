package org.apache.nifi.processors.iceberg.record;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a Record Writer does with the values that it is given. Its MIME type tells. */
enum WriterFamily {
    /** Converts through an Avro schema, which needs legal names inside structs too. Parquet's writer is one. */
    AVRO,
    /** Asks for each field as a string, and would print a nested value with {@code toString()}. */
    TEXT,
    /** JSON, XML and any other. */
    NESTED;

    static WriterFamily of(@Nullable String mimeType) {
        String type = Objects.requireNonNullElse(mimeType, "");
        if (type.contains("avro") || type.contains("parquet")) {
            return AVRO;
        }
        return type.equals("text/csv") || type.equals("text/plain") ? TEXT : NESTED;
    }
}
