package org.apache.nifi.processors.iceberg.sql.expression;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalUnit;
import java.util.Arrays;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** The units of time, and the fields that can be read from a date or a time. */
public enum DatePart {
    NANOSECOND(ChronoUnit.NANOS),
    MICROSECOND(ChronoUnit.MICROS),
    MILLISECOND(ChronoUnit.MILLIS),
    SECOND(ChronoUnit.SECONDS),
    MINUTE(ChronoUnit.MINUTES),
    HOUR(ChronoUnit.HOURS),
    DAY(ChronoUnit.DAYS),
    WEEK(ChronoUnit.WEEKS),
    MONTH(ChronoUnit.MONTHS),
    QUARTER(IsoFields.QUARTER_YEARS),
    YEAR(ChronoUnit.YEARS),
    DECADE(ChronoUnit.DECADES),
    CENTURY(ChronoUnit.CENTURIES),
    MILLENNIUM(ChronoUnit.MILLENNIA),
    DOW(ChronoUnit.FOREVER),
    ISODOW(ChronoUnit.FOREVER),
    DOY(ChronoUnit.FOREVER),
    ISOYEAR(ChronoUnit.FOREVER),
    EPOCH(ChronoUnit.FOREVER);

    private static final long NANOS_PER_MINUTE = 60 * ZonedValues.NANOS_PER_SECOND;
    private static final int DAYS_PER_WEEK = 7;

    /** FOREVER for a field that is no unit. */
    @SuppressWarnings("ImmutableEnumChecker")
    public final TemporalUnit unit;

    DatePart(TemporalUnit unit) {
        this.unit = unit;
    }

    /** By its name in upper case, singular or plural, or by a short form on which the engines agree. */
    public static @Nullable DatePart find(String name) {
        return switch (name) {
            case "YY", "YYYY", "YR" -> YEAR;
            case "QTR" -> QUARTER;
            case "MM", "MON" -> MONTH;
            case "WK" -> WEEK;
            case "D", "DD" -> DAY;
            case "H", "HH", "HR" -> HOUR;
            case "MI", "MIN" -> MINUTE;
            case "S", "SEC" -> SECOND;
            case "MS" -> MILLISECOND;
            case "US" -> MICROSECOND;
            case "DAYOFYEAR", "DAY_OF_YEAR" -> DOY;
            default ->
                Arrays.stream(values())
                        .filter(part -> name.equals(part.name()) || name.equals(part + "S"))
                        .findAny()
                        .orElse(null);
        };
    }

    public boolean isWithinDay() {
        return unit.isTimeBased();
    }

    /** Whether values of the type can be counted in this. */
    public boolean measures(RelDataType type) {
        return unit != ChronoUnit.FOREVER && (isWithinDay() || type.getSqlTypeName() != SqlTypeName.TIME);
    }

    /** The type that holds a value of the given one after some of this unit were added, if there is one. */
    public @Nullable RelDataType typeAfterAdding(RelDataType type) {
        if (type.getSqlTypeName() == SqlTypeName.TIME) {
            return measures(type) && this != NANOSECOND ? SqlTypes.FACTORY.createSqlType(SqlTypeName.TIME) : null;
        }
        if (!measures(type)) {
            return null;
        }
        int digits = this == NANOSECOND || type.getPrecision() > SqlTypes.MICROSECOND_DIGITS
                ? SqlTypes.NANOSECOND_DIGITS
                : SqlTypes.MICROSECOND_DIGITS;
        return SqlTypeUtil.isDate(type) && !isWithinDay() ? type : SqlTypes.timestamp(SqlTypes.isZoned(type), digits);
    }

    /** The parts below a second include the seconds. */
    public long ofTime(long nanoOfDay) {
        return switch (this) {
            case HOUR -> nanoOfDay / NANOS_PER_MINUTE / 60;
            case MINUTE -> nanoOfDay / NANOS_PER_MINUTE % 60;
            default -> nanoOfDay % NANOS_PER_MINUTE / unit.getDuration().toNanos();
        };
    }

    public long ofDate(long epochDay) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        return switch (this) {
            case DAY -> date.getDayOfMonth();
            case WEEK -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case MONTH -> date.getMonthValue();
            case QUARTER -> (date.getMonthValue() + 2) / 3;
            case YEAR -> date.getYear();
            case DECADE -> Math.floorDiv(date.getYear(), 10);
            case CENTURY -> Math.ceilDiv(date.getYear(), 100);
            case MILLENNIUM -> Math.ceilDiv(date.getYear(), 1000);
            case DOW -> date.getDayOfWeek().getValue() % DAYS_PER_WEEK;
            case ISODOW -> date.getDayOfWeek().getValue();
            case DOY -> date.getDayOfYear();
            case ISOYEAR -> date.get(IsoFields.WEEK_BASED_YEAR);
            default -> throw new IllegalStateException(this + " is no part of a date");
        };
    }

    /** The day on which the unit that holds the given day begins. Weeks begin on Monday, and centuries in their year 1. */
    public long firstDay(long epochDay) {
        if (this == DAY) {
            return epochDay;
        }
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        return switch (this) {
            case WEEK -> epochDay - date.getDayOfWeek().ordinal();
            case MONTH -> epochDay - date.getDayOfMonth() + 1;
            case QUARTER ->
                LocalDate.of(date.getYear(), date.getMonth().firstMonthOfQuarter(), 1)
                        .toEpochDay();
            case YEAR -> epochDay - date.getDayOfYear() + 1;
            case DECADE -> LocalDate.ofYearDay((int) ofDate(epochDay) * 10, 1).toEpochDay();
            case CENTURY ->
                LocalDate.ofYearDay((int) ofDate(epochDay) * 100 - 99, 1).toEpochDay();
            case MILLENNIUM ->
                LocalDate.ofYearDay((int) ofDate(epochDay) * 1000 - 999, 1).toEpochDay();
            default -> epochDay;
        };
    }
}
