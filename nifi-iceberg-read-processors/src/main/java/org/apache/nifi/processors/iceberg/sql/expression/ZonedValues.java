package org.apache.nifi.processors.iceberg.sql.expression;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** The values of one date, time or timestamp type as points in time. Only an instant is seen in the SQL time zone. */
public final class ZonedValues {
    private static final long SECONDS_PER_DAY = 86_400;
    static final long NANOS_PER_SECOND = 1_000_000_000;
    public static final long NANOS_PER_DAY = SECONDS_PER_DAY * NANOS_PER_SECOND;

    private final Type.TypeID kind;
    private final ZoneId zone;
    private final long ticksPerSecond;
    private final long ticksPerDay;

    /** What a type of few digits rounds down to. */
    private final long granularity;

    public ZonedValues(RelDataType sqlType, Environment environment) {
        Type type = SqlTypes.toIceberg(sqlType);
        int digits = ExactNumbers.scale(type);
        kind = type.typeId();
        zone = SqlTypes.isZoned(sqlType) ? environment.zone() : ZoneOffset.UTC;
        ticksPerSecond = ExactNumbers.powerOfTen(digits);
        ticksPerDay = kind == Type.TypeID.DATE ? 1 : SECONDS_PER_DAY * ticksPerSecond;
        granularity = ExactNumbers.powerOfTen(digits - Math.max(0, sqlType.getPrecision()));
    }

    public ZoneId zone() {
        return zone;
    }

    /** Whether all days have one length, so that arithmetic on the values needs no calendar. */
    public boolean isUniform() {
        return zone.equals(ZoneOffset.UTC) && kind != Type.TypeID.TIME;
    }

    public long ticksPerDay() {
        return ticksPerDay;
    }

    /** For a unit of at most a week. Zero for one that is finer than the type. */
    public long ticksIn(DatePart part) {
        return part.unit.getDuration().toNanos() / (NANOS_PER_DAY / ticksPerDay);
    }

    public long epochDay(long value) {
        return zone.equals(ZoneOffset.UTC)
                ? Math.floorDiv(value, ticksPerDay)
                : read(value).toLocalDate().toEpochDay();
    }

    public long nanoOfDay(long value) {
        return zone.equals(ZoneOffset.UTC)
                ? Math.floorMod(value, ticksPerDay) * (NANOS_PER_DAY / ticksPerDay)
                : read(value).toLocalTime().toNanoOfDay();
    }

    public ZonedDateTime read(long value) {
        Instant instant = kind == Type.TypeID.DATE
                ? Instant.ofEpochSecond(value * SECONDS_PER_DAY)
                : Instant.ofEpochSecond(
                        Math.floorDiv(value, ticksPerSecond),
                        Math.floorMod(value, ticksPerSecond) * (NANOS_PER_SECOND / ticksPerSecond));
        return instant.atZone(zone);
    }

    /** A local time that the zone skips moves on by the length of the gap, and one that it repeats is the earlier. */
    public long write(LocalDateTime local) {
        return write(local.atZone(zone));
    }

    /** Throws ArithmeticException for a point that the type cannot hold. */
    public long write(ZonedDateTime point) {
        if (kind == Type.TypeID.DATE) {
            return Math.toIntExact(point.toLocalDate().toEpochDay());
        }
        long seconds = kind == Type.TypeID.TIME ? point.toLocalTime().toSecondOfDay() : point.toEpochSecond();
        long fraction = point.getNano() / (NANOS_PER_SECOND / ticksPerSecond) / granularity * granularity;
        // The earliest second of the range overflows by itself, and is brought back by its fraction.
        return seconds < 0
                ? Math.addExact(Math.multiplyExact(seconds + 1, ticksPerSecond), fraction - ticksPerSecond)
                : Math.addExact(Math.multiplyExact(seconds, ticksPerSecond), fraction);
    }
}
