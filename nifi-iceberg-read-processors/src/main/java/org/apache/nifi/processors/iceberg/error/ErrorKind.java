package org.apache.nifi.processors.iceberg.error;

import java.util.Locale;

/** What a flow can do about a failure. The lower-case name is the value of {@code iceberg.error.kind}. */
public enum ErrorKind {
    /** A setting, a name, a query or a permission is wrong. */
    CONFIGURATION,
    /** The same work may succeed later. */
    TRANSIENT,
    /** A file or a value is missing, damaged or out of range. */
    DATA,
    /** The table or the query is valid, but cannot be read correctly by this bundle. */
    UNSUPPORTED,
    /** A fault of this bundle. The log has its stack trace. */
    INTERNAL;

    public String attributeValue() {
        return name().toLowerCase(Locale.ROOT);
    }
}
