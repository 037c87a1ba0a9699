package org.apache.nifi.processors.iceberg.error;

import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user and names the cause. It never holds a secret. */
public final class IcebergReadException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorKind kind;

    public IcebergReadException(ErrorKind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public static IcebergReadException configuration(String message) {
        return new IcebergReadException(ErrorKind.CONFIGURATION, message, null);
    }

    public static IcebergReadException data(String message) {
        return new IcebergReadException(ErrorKind.DATA, message, null);
    }

    public static IcebergReadException unsupported(String message) {
        return new IcebergReadException(ErrorKind.UNSUPPORTED, message, null);
    }

    public ErrorKind kind() {
        return kind;
    }
}
