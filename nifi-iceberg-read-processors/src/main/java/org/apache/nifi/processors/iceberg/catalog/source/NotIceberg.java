package org.apache.nifi.processors.iceberg.catalog.source;

import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The cause of a failure to load something that is in the catalog, but is no Iceberg table. */
public final class NotIceberg extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private NotIceberg(String message) {
        super(message);
    }

    public static IcebergReadException because(String reason) {
        return new IcebergReadException(ErrorKind.CONFIGURATION, reason, new NotIceberg(reason));
    }
}
