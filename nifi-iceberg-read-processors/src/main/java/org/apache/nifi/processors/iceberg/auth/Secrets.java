package org.apache.nifi.processors.iceberg.auth;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The secrets that one open catalog has seen. Servers quote them in errors, and errors end up in attributes and logs. */
public final class Secrets {
    private static final Pattern SECRET_NAME =
            Pattern.compile("(?i)secret|token|password|credential|authorization|cookie|key$");
    private static final Pattern PUBLIC_NAME =
            Pattern.compile("(?i)expires[-_]at|endpoint|enabled|^client\\.credentials$");
    /** The part of a shared access signature or of a header's value that is secret on its own. */
    private static final Pattern CORE = Pattern.compile("(?:(?:^|[?&])sig=|^(?:Bearer|Basic) )([^&]+)");

    private static final int SHORTEST = 4;
    private static final int MOST_ISSUED = 256;

    private final Set<String> configured = new HashSet<>();
    private final SequencedSet<String> issued = new LinkedHashSet<>();

    public static boolean isSecret(String property) {
        return SECRET_NAME.matcher(property).find()
                && !PUBLIC_NAME.matcher(property).find();
    }

    public synchronized void addConfigured(String secret) {
        configured.addAll(spellings(secret));
    }

    public void addConfigured(Map<String, String> properties) {
        secretsOf(properties).forEach(this::addConfigured);
    }

    /** Only the newest of the secrets that a server issues are kept, as it issues new ones without end. */
    public synchronized void addIssued(String secret) {
        spellings(secret).forEach(issued::addLast);
        while (issued.size() > MOST_ISSUED) {
            issued.removeFirst();
        }
    }

    public void addIssued(Map<String, String> properties) {
        secretsOf(properties).forEach(this::addIssued);
    }

    private static List<String> secretsOf(Map<String, String> properties) {
        return properties.entrySet().stream()
                .filter(property -> isSecret(property.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    private static List<String> spellings(String secret) {
        List<String> spellings = new ArrayList<>(List.of(secret, URLEncoder.encode(secret, StandardCharsets.UTF_8)));
        Matcher core = CORE.matcher(secret);
        if (core.find()) {
            spellings.add(core.group(1));
        }
        spellings.removeIf(spelling -> spelling.length() < SHORTEST);
        return spellings;
    }

    public synchronized String hide(String text) {
        return Stream.concat(configured.stream(), issued.stream())
                .filter(text::contains)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(text, (hidden, secret) -> hidden.replace(secret, "********"));
    }

    /** The failure, or if its stack trace would show a secret, its explanation with no secret and no cause. */
    public RuntimeException hide(RuntimeException failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        if (Failures.isCancellation(failure) || hide(trace.toString()).equals(trace.toString())) {
            return failure;
        }
        IcebergReadException explained = Failures.explain(failure);
        return new IcebergReadException(explained.kind(), hide(String.valueOf(explained.getMessage())), null);
    }
}
