package org.apache.nifi.processors.iceberg.catalog.rest;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** What is asked for in the header X-Iceberg-Access-Delegation. Catalogs disagree on its values, so it is learned for each table. */
final class Delegation {
    static final String HEADER = "X-Iceberg-Access-Delegation";
    static final String PROPERTY = "header." + HEADER;

    private static final String VENDING = "vended-credentials";
    private static final String EITHER = VENDING + ",remote-signing";
    private static final String NONE = "none";
    private static final Pattern TABLE_PATH = Pattern.compile("^.*?/namespaces/[^/]+/tables/[^/]+");
    private static final Pattern ABOUT_VENDING =
            Pattern.compile("(?is)HTTP 4\\d\\d.*(vend|delegat|fetch credentials|subscoped)");

    private final String configured;
    private final boolean spellsOutNone;
    private final Map<String, String> learned = new ConcurrentHashMap<>();

    Delegation(@Nullable String setting, RestAuthentication authentication) {
        String value = Objects.requireNonNullElse(setting, VENDING).strip();
        configured = value.matches("(?i)|none|false|off") ? NONE : value;
        // Glue takes a missing header for a request to vend, and Polaris refuses a value that it does not know.
        spellsOutNone = authentication instanceof RestAuthentication.SigV4 sigV4
                && sigV4.signingName().equals("glue");
    }

    /** The header's value in a request for a path. */
    Optional<String> header(String path) {
        return Optional.of(valueFor(path)).filter(value -> spellsOutNone || !value.equals(NONE));
    }

    boolean isAskedFor(String tablePath) {
        return !valueFor(tablePath).equals(NONE);
    }

    private String valueFor(String path) {
        Matcher table = TABLE_PATH.matcher(path);
        return table.find() ? learned.getOrDefault(table.group(), configured) : configured;
    }

    /** Loads a table, and again with another header if the default one has left it without access. */
    <T> Optional<T> load(String tablePath, Supplier<Optional<T>> load, Predicate<T> lacksAccessToS3) {
        boolean asksToVend = valueFor(tablePath).equals(VENDING);
        Optional<T> table;
        try {
            table = load.get();
        } catch (IcebergReadException failure) {
            String message = String.valueOf(failure.getMessage());
            // Polaris, on a store without STS.
            if (asksToVend && message.contains("Credential vending was requested")) {
                learned.put(tablePath, NONE);
                return load.get();
            }
            throw isAskedFor(tablePath) && ABOUT_VENDING.matcher(message).find()
                    ? IcebergReadException.configuration(
                            message + ". To read with the service's own credentials, set Access Delegation to None")
                    : failure;
        }
        if (!asksToVend || table.filter(lacksAccessToS3).isEmpty()) {
            return table;
        }
        // Nessie offers to sign only if it is asked to.
        learned.put(tablePath, EITHER);
        try {
            return load.get();
        } catch (IcebergReadException refused) {
            learned.remove(tablePath);
            if (refused.kind() == ErrorKind.TRANSIENT) {
                throw refused;
            }
            return table;
        }
    }
}
