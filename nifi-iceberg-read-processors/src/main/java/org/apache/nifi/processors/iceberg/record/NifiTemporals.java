package org.apache.nifi.processors.iceberg.record;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.util.DataTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times in the form that loses least in each family of writers. NiFi takes a value that has no zone for one
 * in the JVM's, and passes it through the {@code java.sql} classes, whose calendar is Julian before 1582 and knows
 * neither local mean time nor years before 1.
 */
final class NifiTemporals {
    private static final long YEAR_ONE = LocalDate.of(1, 1, 1).toEpochDay();
    /** From here on both calendars put midnight at the same instant in every zone. */
    private static final long CALENDARS_AGREE = LocalDate.of(1900, 1, 3).toEpochDay();

    private static final int MOST_FORMATTERS = 64;
    private static final LoadingCache<String, DateTimeFormatter> FORMATTERS = Caffeine.newBuilder()
            .maximumSize(MOST_FORMATTERS)
            .executor(Runnable::run)
            .build(DateTimeFormatter::ofPattern);

    private final WriterFamily family;
    private final BooleanSupplier printsClockTime;
    private final String column;

    /** @param printsClockTime whether the writer has a pattern for timestamps. It is asked only about those before 1900. */
    NifiTemporals(WriterFamily family, BooleanSupplier printsClockTime, String column) {
        this.printsClockTime = printsClockTime;
        this.family = family;
        this.column = column;
    }

    Object date(long epochDay) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (family != WriterFamily.NESTED || epochDay >= CALENDARS_AGREE) {
            return date;
        }
        // The writer moves the value to a midnight of its own calendar. Find one that still lies in the right day.
        ZoneId zone = ZoneId.systemDefault();
        for (int shift : new int[] {0, 1, -1}) {
            Object candidate =
                    new Date(date.plusDays(shift).atStartOfDay(zone).toInstant().toEpochMilli());
            long written = DataTypeUtils.toLong(
                    DataTypeUtils.convertType(candidate, RecordFieldType.DATE.getDataType(), column), column);
            if (LocalDate.ofInstant(Instant.ofEpochMilli(written), zone).equals(date)) {
                return candidate;
            }
        }
        throw outOfRange(date);
    }

    Object timestamp(long micros, boolean utc) {
        return timestamp(DateTimeUtil.timestampFromMicros(micros), utc);
    }

    Object timestampNanos(long nanos, boolean utc) {
        return timestamp(DateTimeUtil.timestampFromNanos(nanos), utc);
    }

    private Object timestamp(LocalDateTime value, boolean utc) {
        if (family == WriterFamily.TEXT) {
            return utc ? value.toInstant(ZoneOffset.UTC).atZone(ZoneId.systemDefault()) : value;
        }
        long epochDay = value.toLocalDate().toEpochDay();
        if (epochDay < YEAR_ONE) {
            throw outOfRange(value);
        }
        ZoneId zone = ZoneId.systemDefault();
        ZonedDateTime zoned = utc ? value.toInstant(ZoneOffset.UTC).atZone(zone) : value.atZone(zone);
        Timestamp instant = Timestamp.from(zoned.toInstant());
        if (!utc && !zoned.toLocalDateTime().equals(value)) {
            throw outOfRange(value);
        }

        // The writers take the clock time from an instant, and make an instant of that again.
        if (utc && !Timestamp.valueOf(instant.toLocalDateTime()).equals(instant)) {
            throw outOfRange(zoned.toInstant());
        }
        if (epochDay >= CALENDARS_AGREE) {
            return utc ? instant : value;
        }
        // Before 1900 only one of the instant and the clock time can stay right.
        if (family == WriterFamily.AVRO || !printsClockTime.getAsBoolean()) {
            return instant;
        }
        if (!(utc ? instant : Timestamp.valueOf(value)).toLocalDateTime().equals(zoned.toLocalDateTime())) {
            throw outOfRange(utc ? zoned.toInstant() : value);
        }
        return utc ? instant : value;
    }

    private IcebergReadException outOfRange(Temporal value) {
        return outOfRange(column, value);
    }

    private static IcebergReadException outOfRange(String column, Temporal value) {
        return IcebergReadException.unsupported("Column '" + column + "' holds " + value
                + ", which this Record Writer would turn into another date or time in the JVM's zone, "
                + ZoneId.systemDefault() + ". Set Temporal Values to iso-text.");
    }

    /** As NiFi writes it, in the pattern or else as epoch milliseconds, but without the detour through java.sql. */
    static String text(String column, Temporal value, @Nullable String pattern) {
        ZonedDateTime zoned =
                switch (value) {
                    case LocalDate date -> date.atStartOfDay(ZoneId.systemDefault());
                    case LocalTime time -> inJvmZone(time.atDate(LocalDate.EPOCH));
                    case LocalDateTime local -> inJvmZone(local);
                    default -> ZonedDateTime.from(value);
                };
        if (pattern == null) {
            if (value instanceof LocalDateTime local
                    && ZoneId.systemDefault().getRules().getValidOffsets(local).isEmpty()) {
                throw outOfRange(column, value);
            }
            return Long.toString(zoned.toInstant().toEpochMilli());
        }
        return FORMATTERS.get(pattern).format(zoned);
    }

    /** A time in a daylight-saving gap keeps its digits, under the offset from before the gap. */
    private static ZonedDateTime inJvmZone(LocalDateTime local) {
        ZoneId zone = ZoneId.systemDefault();
        ZonedDateTime zoned = local.atZone(zone);
        return zoned.toLocalDateTime().equals(local)
                ? zoned
                : local.atZone(zone.getRules().getOffset(local));
    }
}
