package org.apache.nifi.processors.iceberg.remote.identity;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.concurrent.CompletionException;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;

/** Finds what is inside the exceptions of an identity library. */
final class TokenFailures {
    private TokenFailures() {}

    /** An outage if the request met one, and otherwise a refusal. */
    static RuntimeException of(Exception failure) {
        for (Throwable link : ExceptionUtils.getThrowableList(failure)) {
            if (link instanceof RemoteFailure || link instanceof IcebergReadException) {
                return (RuntimeException) link;
            }
            if (link instanceof SocketException
                    || link instanceof InterruptedIOException
                    || link instanceof UnknownHostException
                    || link instanceof NoHttpResponseException
                    || link instanceof SSLException) {
                return new UncheckedIOException((IOException) link);
            }
        }
        Throwable own =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        return new RemoteFailure(RemoteFailure.Reaction.GIVE_UP, String.valueOf(own.getMessage()));
    }
}
