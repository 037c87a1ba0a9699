package org.apache.nifi.processors.iceberg.remote;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.Workers;

/** Repeats a call through outages, with back-off, and once more with new credentials after a refusal. */
public final class Retries implements AutoCloseable {
    private static final long POLL_MILLIS = 50;
    private static final long SLOWEST_BYTES_PER_MILLI = 16;

    private final int maxRetries;
    private final long minWaitMillis;
    private final long maxWaitMillis;
    private final long readMillis;
    private final Secrets secrets;
    private final Cancellation cancellation;
    private final Monitor monitor;
    private volatile boolean closed;

    @FunctionalInterface
    public interface Attempt<C, T> {
        T run(C credentials) throws IOException;
    }

    public Retries(Map<String, String> properties, Secrets secrets, Cancellation cancellation, Monitor monitor) {
        this.monitor = monitor;
        this.maxRetries = number(properties, "retry.max-retries", 5);
        this.minWaitMillis = number(properties, "retry.min-wait-ms", 250);
        this.maxWaitMillis = number(properties, "retry.max-wait-ms", 30_000);
        this.readMillis = Network.readMillis(properties);
        this.secrets = secrets;
        this.cancellation = cancellation;
    }

    /** A catalog property that holds a count or a time. */
    static int number(Map<String, String> properties, String name, int fallback) {
        String text = PropertyUtil.propertyAsString(properties, name, String.valueOf(fallback))
                .strip();
        if (!text.matches("\\d{1,9}")) {
            throw IcebergReadException.configuration(
                    "The catalog property %s must be a whole number, not '%s'".formatted(name, text));
        }
        return Integer.parseInt(text);
    }

    /** Whether an answer has taken longer than the Read Timeout, and a second more for each 16 KB of it. */
    public boolean isTooSlow(long nanos, long bytes) {
        return readMillis > 0 && TimeUnit.NANOSECONDS.toMillis(nanos) > readMillis + bytes / SLOWEST_BYTES_PER_MILLI;
    }

    /** Zero for none. */
    public Duration readTimeout() {
        return Duration.ofMillis(readMillis);
    }

    public Secrets secrets() {
        return secrets;
    }

    /** @param peer who is called, as the subject of a sentence: "The storage" */
    public <C, T> T call(String peer, Credentials<C> credentials, Attempt<C, T> attempt) {
        int retries = 0;
        boolean renewed = false;
        while (true) {
            checkOpen();
            C used = null;
            RemoteFailure failure;
            try {
                used = credentials.current();
                return attempt.run(used);
            } catch (RemoteFailure thrown) {
                failure = thrown;
            } catch (IOException | UncheckedIOException thrown) {
                failure = brokenConnection(thrown);
            } catch (IllegalStateException thrown) {
                // This is what a connection pool throws once it is closed.
                checkOpen();
                throw thrown;
            }
            checkWanted();
            if (failure.reaction() == Reaction.RETRY) {
                if (retries == maxRetries) {
                    throw explain(ErrorKind.TRANSIENT, peer + " is not available" + attempts(retries + 1), failure);
                }
                monitor.note(
                        Monitor.Event.RETRY,
                        1,
                        secrets.hide("%s is not available, and is asked again (%d of %d): %s"
                                .formatted(peer, retries + 1, maxRetries, failure.detail())));
                pause(Math.max(backOff(retries++), failure.retryAfter().toMillis()));
                // Credentials that were new before the pause may have expired in it.
                renewed = false;
            } else if (failure.reaction() == Reaction.SIGN_IN_AGAIN
                    && !renewed
                    && used != null
                    && credentials.renew(used)) {
                renewed = true;
            } else {
                throw explain(ErrorKind.CONFIGURATION, peer + " refused the request", failure);
            }
        }
    }

    private static RemoteFailure brokenConnection(Exception thrown) {
        String detail = String.valueOf(Failures.explain(thrown).getMessage());
        for (Throwable link = thrown; link != null; link = link.getCause()) {
            if (link instanceof CertificateException || link instanceof SSLPeerUnverifiedException) {
                return new RemoteFailure(
                        Reaction.GIVE_UP, "its certificate is not trusted; check the SSL Context Service: " + detail);
            }
        }
        return new RemoteFailure(Reaction.RETRY, detail);
    }

    private static String attempts(int count) {
        return count == 1 ? "" : " after " + count + " attempts";
    }

    private IcebergReadException explain(ErrorKind kind, String what, RemoteFailure failure) {
        return new IcebergReadException(kind, secrets.hide(what + ": " + failure.detail()), null);
    }

    private long backOff(int retries) {
        long millis = minWaitMillis << Math.min(retries, 30);
        return millis + ThreadLocalRandom.current().nextLong(millis / 4 + 1);
    }

    private void pause(long millis) {
        try {
            for (long left = Math.min(millis, maxWaitMillis); left > 0; left -= POLL_MILLIS) {
                Thread.sleep(Math.min(left, POLL_MILLIS));
                checkWanted();
            }
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        }
    }

    /** For an attempt that has several steps. */
    public void checkWanted() {
        checkOpen();
        cancellation.check();
    }

    private void checkOpen() {
        if (Thread.currentThread().isInterrupted()) {
            throw Workers.interrupted();
        }
        if (closed) {
            throw new CancellationException("The catalog is closed");
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
