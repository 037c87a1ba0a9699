package org.apache.nifi.processors.iceberg.name;

import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Reads an instant in the ways that people write one, and refuses those that could mean two. */
public final class Times {
    private static final Pattern DATE_TIME = Pattern.compile(
            "(?<year>\\d{4})[-/](?<month>\\d{1,2})[-/](?<day>\\d{1,2})"
                    + "(?:(?:T|\\h+)(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})(?:[.,](?<fraction>\\d{1,9}))?)?)?"
                    + "\\h*(?<offset>Z|[+-]\\d{2}(?::?\\d{2})?)?\\h*\\[?(?<zone>[a-z][\\w/+:-]+)?]?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern QUOTED =
            Pattern.compile("(?:TIMESTAMP|DATE)?\\h*(['\"])(.*)\\1", Pattern.CASE_INSENSITIVE);
    private static final Pattern EPOCH_MILLISECONDS = Pattern.compile("0|\\d{13}");
    private static final Pattern DAY_OR_MONTH_FIRST = Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}.*");

    private static final Pattern NIFI_DATE =
            Pattern.compile("\\p{L}{3} \\p{L}{3} \\d{2} \\d{2}:\\d{2}:\\d{2} \\S+ \\d{4}");

    private Times() {}

    /** @param zone the zone of a time that names none */
    public static Instant parse(String typed, ZoneId zone) {
        Matcher quoted = QUOTED.matcher(typed.strip());
        String text = (quoted.matches() ? quoted.group(2) : typed).strip();
        if (EPOCH_MILLISECONDS.matcher(text).matches()) {
            return Instant.ofEpochMilli(Long.parseLong(text));
        }
        if (NIFI_DATE.matcher(text).matches()) {
            return printedByNiFi(text);
        }
        Matcher parts = DATE_TIME.matcher(text);
        if (!parts.matches()) {
            throw refused(text, whyNoTime(text));
        }
        try {
            return instantOf(parts, zone);
        } catch (DateTimeException invalid) {
            throw refused(text, String.valueOf(invalid.getMessage()));
        }
    }

    /** The Expression Language prints a date with the abbreviation of the JVM's zone, which this parser tries first. */
    private static Instant printedByNiFi(String text) {
        try {
            return new SimpleDateFormat("EEE MMM dd HH:mm:ss zzz yyyy", Locale.US)
                    .parse(text)
                    .toInstant();
        } catch (ParseException invalid) {
            throw refused(text, "its form is not known");
        }
    }

    private static String whyNoTime(String text) {
        if (text.matches("\\d+")) {
            return "a number of %d digits is ambiguous, since epoch milliseconds have 13".formatted(text.length());
        }
        return DAY_OR_MONTH_FIRST.matcher(text).matches()
                ? "the order of its day and month is ambiguous"
                : "its form is not known";
    }

    private static Instant instantOf(Matcher parts, ZoneId defaultZone) {
        LocalDate date = LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
        String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
        LocalDateTime local = date.atTime(
                number(parts, "hour"),
                number(parts, "minute"),
                number(parts, "second"),
                Integer.parseInt((fraction + "000000000").substring(0, 9)));
        String zoneName = parts.group("zone");
        ZoneId zone = zoneName == null ? defaultZone : ZoneId.of(zoneName.equalsIgnoreCase("UTC") ? "UTC" : zoneName);
        String offset = parts.group("offset");
        if (offset != null) {
            return local.toInstant(ZoneOffset.of(offset.toUpperCase(Locale.ROOT)));
        }
        if (parts.group("hour") == null) {
            return date.atStartOfDay(zone).toInstant();
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new DateTimeException("the clocks in %s %s that time, so it needs an offset"
                    .formatted(zone, offsets.isEmpty() ? "skip" : "repeat"));
        }
        return local.toInstant(offsets.getFirst());
    }

    private static int number(Matcher parts, String group) {
        return Integer.parseInt(Objects.requireNonNullElse(parts.group(group), "0"));
    }

    private static IcebergReadException refused(String text, String reason) {
        return IcebergReadException.configuration(
                "Cannot read the time '%s': %s. Write 2026-03-01, 2026-03-01 10:00, 2026-03-01T10:00:00+01:00 or epoch milliseconds"
                        .formatted(text, reason));
    }
}
