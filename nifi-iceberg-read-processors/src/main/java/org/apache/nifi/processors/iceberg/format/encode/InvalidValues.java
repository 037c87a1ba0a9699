package org.apache.nifi.processors.iceberg.format.encode;

import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Values that break their own column's type. Avro and Parquet have no way to write them. */
public final class InvalidValues {
    private InvalidValues() {}

    public static IcebergReadException nullInRequired(String field) {
        return of(field, "is required but holds a NULL");
    }

    public static IcebergReadException tooLarge(String field) {
        return of(field, "holds a number with more digits than its type has");
    }

    public static IcebergReadException wrongLength(String field, int length, int expected) {
        return of(field, "holds " + length + " bytes where its type has " + expected);
    }

    private static IcebergReadException of(String field, String fault) {
        return IcebergReadException.data(
                "Field '" + field + "' " + fault + ". The output formats json-lines and csv can carry it.");
    }
}
