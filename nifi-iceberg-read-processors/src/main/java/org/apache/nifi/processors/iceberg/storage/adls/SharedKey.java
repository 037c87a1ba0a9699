package org.apache.nifi.processors.iceberg.storage.adls;

import java.net.URI;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.core5.net.URIBuilder;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Azure Storage's Shared Key authorization, for a GET. */
final class SharedKey {
    private static final DateTimeFormatter HTTP_DATE =
            DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US);

    /** Those of a body, a date or a condition, which are signed as empty lines. */
    private static final int ABSENT_HEADERS = 10;

    private SharedKey() {}

    /** @param request has all its other headers */
    static void sign(HttpGet request, URI uri, String account, String key) {
        request.setHeader("x-ms-date", HTTP_DATE.format(Instant.now().atOffset(ZoneOffset.UTC)));
        List<String> lines = new ArrayList<>(List.of("GET"));
        lines.addAll(Collections.nCopies(ABSENT_HEADERS, ""));
        lines.add(
                request.containsHeader("Range")
                        ? request.getFirstHeader("Range").getValue()
                        : "");
        Stream.of("x-ms-date", "x-ms-version")
                .forEach(name ->
                        lines.add(name + ":" + request.getFirstHeader(name).getValue()));
        lines.add("/" + account + uri.getRawPath());
        new URIBuilder(uri)
                .getQueryParams().stream()
                        .map(parameter -> parameter.getName() + ":" + Objects.toString(parameter.getValue(), ""))
                        .sorted()
                        .forEach(lines::add);
        byte[] signature = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, decoded(key)).hmac(String.join("\n", lines));
        request.setHeader(
                "Authorization",
                "SharedKey " + account + ":" + Base64.getEncoder().encodeToString(signature));
    }

    private static byte[] decoded(String key) {
        try {
            return Base64.getDecoder().decode(key.strip());
        } catch (IllegalArgumentException quotesTheKey) {
            throw IcebergReadException.configuration("The ADLS account key is not Base64");
        }
    }
}
