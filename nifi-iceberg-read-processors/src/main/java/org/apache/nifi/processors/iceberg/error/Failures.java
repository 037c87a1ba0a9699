package org.apache.nifi.processors.iceberg.error;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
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

    private static final String BUNDLE_PACKAGE = "org.apache.nifi.processors.iceberg.";

    /** Java has no exception types for these errors of the operating system. */
    private static final Pattern SHORTAGE = Pattern.compile(
            "No space left on device|not enough space|Disk quota exceeded|Too many open files|Input/output error|Stale file handle");

    private Failures() {}

    /** The failure as an {@link IcebergReadException}: the outermost one in its chain, or a new one. */
    public static IcebergReadException explain(Throwable failure) {
        return explain(failure, ErrorKind.INTERNAL);
    }

    private static IcebergReadException explain(Throwable failure, ErrorKind unknown) {
        List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
        for (Throwable link : chain) {
            if (link instanceof IcebergReadException explained) {
                return explained;
            }
        }
        return new IcebergReadException(kindOf(chain, unknown), inWords(chain), failure);
    }

    /**
     * Puts what was being read, such as {@code "Cannot read data file s3://…"}, before the root cause. Parsers throw
     * anything at damaged input, so a failure of no known kind is put down to the data.
     */
    public static RuntimeException withContext(String context, Throwable failure) {
        if (isCancellation(failure)) {
            return new CancellationException();
        }
        IcebergReadException explained = explain(failure, ErrorKind.DATA);
        return new IcebergReadException(explained.kind(), context + ": " + explained.getMessage(), failure);
    }

    /** Whether a failure to read says nothing about what was read: it is a stop, or an outage. */
    public static boolean mayPass(Throwable failure) {
        return isCancellation(failure) || explain(failure, ErrorKind.DATA).kind() == ErrorKind.TRANSIENT;
    }

    /** Whether a failure to read is down to what was read. */
    public static boolean isDamage(Throwable failure) {
        return !isCancellation(failure) && explain(failure, ErrorKind.DATA).kind() == ErrorKind.DATA;
    }

    public static boolean isCancellation(Throwable failure) {
        return ExceptionUtils.getThrowableList(failure).stream().anyMatch(CancellationException.class::isInstance);
    }

    private static ErrorKind kindOf(List<Throwable> chain, ErrorKind unknown) {
        for (Throwable link : chain.reversed()) {
            ErrorKind kind = kindOf(link);
            if (kind != null) {
                return kind;
            }
        }
        // Outside a parser, I/O is that of NiFi's repositories or of temporary files.
        return unknown == ErrorKind.INTERNAL && chain.stream().anyMatch(IOException.class::isInstance)
                ? ErrorKind.TRANSIENT
                : unknown;
    }

    private static @Nullable ErrorKind kindOf(Throwable link) {
        if (link instanceof IOException && SHORTAGE.matcher(messageOf(link)).find()) {
            return ErrorKind.TRANSIENT;
        }
        if (isOwnNullPointer(link)) {
            return ErrorKind.INTERNAL;
        }
        if (isAny(
                link,
                NoSuchTableException.class,
                NoSuchNamespaceException.class,
                NotAuthorizedException.class,
                ForbiddenException.class,
                AccessDeniedException.class)) {
            return ErrorKind.CONFIGURATION;
        }
        if (isAny(
                link,
                OutOfMemoryError.class,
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
        return isAny(link, UnsupportedOperationException.class, LinkageError.class, StackOverflowError.class)
                ? ErrorKind.UNSUPPORTED
                : null;
    }

    private static boolean isOwnNullPointer(Throwable link) {
        StackTraceElement[] trace = link.getStackTrace();
        return link instanceof NullPointerException
                && trace.length > 0
                && trace[0].getClassName().startsWith(BUNDLE_PACKAGE);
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
        if (link instanceof AccessDeniedException) {
            return "NiFi's user has no permission for " + message;
        }
        if (link instanceof StackOverflowError) {
            return "A type or a value is nested too deeply";
        }
        if (link instanceof OutOfMemoryError) {
            return "NiFi ran out of memory (" + message + ")";
        }
        return message == null || message.isBlank() ? link.getClass().getSimpleName() : message;
    }
}
