package org.apache.nifi.processors.iceberg.plan.scan;

import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The cause of a failure to plan a step because what it needs has expired. */
final class HistoryGap extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private HistoryGap(String message) {
        super(message);
    }

    static IcebergReadException because(String reason) {
        return new IcebergReadException(ErrorKind.DATA, reason, new HistoryGap(reason));
    }
}
