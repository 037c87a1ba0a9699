package org.apache.nifi.processors.iceberg.remote;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;

/** Tells what the exceptions of a FileIO or of another NAR mean, by their names and by the HTTP status that cloud SDKs put on theirs. */
public final class ForeignFailures {
    private static final Set<String> MISSING = Set.of(
            "NoSuchTableException",
            "NoSuchViewException",
            "NoSuchNamespaceException",
            "NotFoundException",
            "FileNotFoundException");
    private static final Set<String> PASSING = Set.of("ServiceUnavailableException", "ServiceFailureException");
    private static final List<String> STATUS_METHODS = List.of("statusCode", "getStatusCode", "getCode");

    /** GCS's readers throw a plain IOException. */
    private static final Pattern STATUS_IN_TEXT = Pattern.compile("(?:\\bHTTP(?:/[\\d.]+)? |^)([45]\\d\\d)\\b");

    private ForeignFailures() {}

    public static boolean isMissing(RuntimeException failure) {
        return named(failure, MISSING) || status(failure).equals(Optional.of(404));
    }

    public static boolean isUnauthorized(RuntimeException failure) {
        return named(failure, Set.of("NotAuthorizedException"));
    }

    /** @param otherwise what to do about a failure that does not look like an outage */
    public static RuntimeException translate(RuntimeException failure, Reaction otherwise) {
        if (failure instanceof IcebergReadException) {
            return failure;
        }
        boolean passing = status(failure)
                .map(status -> status == 408 || status == 429 || status >= 500)
                .orElseGet(() -> named(failure, PASSING) || chain(failure).anyMatch(IOException.class::isInstance));
        return new RemoteFailure(
                passing ? Reaction.RETRY : otherwise,
                String.valueOf(Failures.explain(failure).getMessage()));
    }

    private static boolean named(RuntimeException failure, Set<String> names) {
        return chain(failure).anyMatch(link -> names.contains(link.getClass().getSimpleName()));
    }

    private static Optional<Integer> status(RuntimeException failure) {
        return chain(failure)
                .map(ForeignObject::new)
                .flatMap(link -> STATUS_METHODS.stream()
                        .filter(name -> link.method(name).isPresent())
                        .map(link::call))
                .flatMap(value -> value instanceof Integer status && status >= 100 ? Stream.of(status) : Stream.empty())
                .findFirst()
                .or(() -> chain(failure)
                        .flatMap(link -> STATUS_IN_TEXT
                                .matcher(String.valueOf(link.getMessage()))
                                .results())
                        .map(found -> Integer.valueOf(found.group(1)))
                        .findFirst());
    }

    private static Stream<Throwable> chain(RuntimeException failure) {
        return ExceptionUtils.getThrowableList(failure).stream();
    }
}
