package org.apache.nifi.processors.iceberg.sql.expression;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** A date and time as text gives it, with the zone that the text names, if any. */
public record TemporalParser(LocalDateTime local, @Nullable ZoneId zone) {
    private static final String CLOCK =
            "(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})(?:\\.(?<fraction>\\d{1,9}))?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern TIMESTAMP =
            Pattern.compile("(?<year>[+-]?\\d{4,9})-(?<month>\\d{1,2})-(?<day>\\d{1,2})(?:[T ]" + CLOCK
                    + " ?(?<zone>[+\\-A-Za-z][\\w+\\-:/]{0,60})?)?");

    private static final DateTimeFormatter SQL_TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT);
    private static final DateTimeFormatter SQL_INSTANT = new DateTimeFormatterBuilder()
            .append(SQL_TIMESTAMP)
            .appendOffset("+HH:MM:ss", "+00:00")
            .toFormatter(Locale.ROOT);

    /** Reads ISO-8601, with a space or a T. A type other than TIME needs the date, and may do without the rest. */
    public static TemporalParser parse(String text, RelDataType type) {
        boolean time = type.getSqlTypeName() == SqlTypeName.TIME;
        Matcher parts = (time ? TIME : TIMESTAMP).matcher(text.strip());
        if (!parts.matches()) {
            throw ValueErrors.notA(text, type);
        }
        try {
            LocalDate date = time
                    ? LocalDate.EPOCH
                    : LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
            String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
            int nanos = number(parts, "fraction")
                    * (int) ExactNumbers.powerOfTen(SqlTypes.NANOSECOND_DIGITS - fraction.length());
            String zone = time ? null : parts.group("zone");
            return new TemporalParser(
                    date.atTime(number(parts, "hour"), number(parts, "minute"), number(parts, "second"), nanos),
                    zone == null ? null : ZoneId.of(zone));
        } catch (DateTimeException invalid) {
            throw ValueErrors.notA(text, type);
        }
    }

    private static int number(Matcher parts, String name) {
        String digits = parts.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    static DateTimeFormatter formatOf(RelDataType type) {
        return switch (type.getSqlTypeName()) {
            case DATE -> DateTimeFormatter.ISO_LOCAL_DATE;
            case TIME -> DateTimeFormatter.ISO_LOCAL_TIME;
            case TIMESTAMP -> SQL_TIMESTAMP;
            default -> SQL_INSTANT;
        };
    }

    /** The digits that a timestamp needs to hold this. */
    public int digits() {
        return local.getNano() % 1000 == 0 ? SqlTypes.MICROSECOND_DIGITS : SqlTypes.NANOSECOND_DIGITS;
    }

    /** The internal value. For a type without a zone, text that names one is moved to the SQL time zone. */
    public long toValue(RelDataType type, ZonedValues timeline, Environment environment) {
        if (zone == null) {
            return timeline.write(local);
        }
        ZonedDateTime point = local.atZone(zone);
        return SqlTypes.isZoned(type)
                ? timeline.write(point)
                : timeline.write(point.withZoneSameInstant(environment.zone()).toLocalDateTime());
    }
}
