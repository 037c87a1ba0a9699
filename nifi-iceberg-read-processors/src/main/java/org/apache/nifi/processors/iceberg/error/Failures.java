package org.apache.nifi.processors.iceberg.error;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.jspecify.annotations.Nullable;

/** Finds the kind and the root cause of any failure, however deeply a library wrapped it. */
public final class Failures {
    private static final int LONGEST_CHAIN = 32;

    private Failures() {}

    /** The failure as an {@link IcebergReadException}: the outermost one in its chain, or a new one. */
    public static IcebergReadException explain(Throwable failure) {
        List<Throwable> chain = chain(failure);
        for (Throwable link : chain) {
            if (link instanceof IcebergReadException explained) {
                return explained;
            }
        }
        return new IcebergReadException(kindOf(chain), inWords(chain), failure);
    }

    /** Puts what was being done, such as {@code "Cannot read data file s3://…"}, before the root cause. */
    public static RuntimeException withContext(String context, Throwable failure) {
        if (isCancellation(failure)) {
            return new CancellationException();
        }
        IcebergReadException explained = explain(failure);
        return new IcebergReadException(explained.kind(), context + ": " + explained.getMessage(), failure);
    }

    public static boolean isCancellation(Throwable failure) {
        return chain(failure).stream().anyMatch(CancellationException.class::isInstance);
    }

    private static ErrorKind kindOf(List<Throwable> chain) {
        for (Throwable link : chain.reversed()) {
            ErrorKind kind = kindOf(link);
            if (kind != null) {
                return kind;
            }
        }
        return ErrorKind.DATA;
    }

    private static @Nullable ErrorKind kindOf(Throwable link) {
        if (isAny(
                link,
                NoSuchTableException.class,
                NoSuchNamespaceException.class,
                NotAuthorizedException.class,
                ForbiddenException.class)) {
            return ErrorKind.CONFIGURATION;
        }
        if (isAny(
                link,
                SocketException.class,
                InterruptedIOException.class,
                UnknownHostException.class,
                ServiceUnavailableException.class,
                ServiceFailureException.class)) {
            return ErrorKind.TRANSIENT;
        }
        if (isAny(
                link,
                NotFoundException.class,
                FileNotFoundException.class,
                NoSuchFileException.class,
                EOFException.class)) {
            return ErrorKind.DATA;
        }
        return isAny(link, UnsupportedOperationException.class, LinkageError.class) ? ErrorKind.UNSUPPORTED : null;
    }

    private static boolean isAny(Throwable link, Class<?>... types) {
        return Arrays.stream(types).anyMatch(type -> type.isInstance(link));
    }

    private static String inWords(List<Throwable> chain) {
        String root = messageOf(chain.getLast());
        String outer = messageOf(chain.getFirst());
        if (outer.contains(root)) {
            // A wrapper that was given no message repeats its cause behind the cause's class name.
            return outer.equals(chain.getLast().toString()) ? root : outer;
        }
        return outer + ": " + root;
    }

    private static String messageOf(Throwable link) {
        String message = link.getMessage();
        return message == null || message.isBlank() ? link.getClass().getSimpleName() : message;
    }

    private static List<Throwable> chain(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable link = failure; link != null && chain.size() < LONGEST_CHAIN; link = link.getCause()) {
            chain.add(link);
        }
        return chain;
    }
}
