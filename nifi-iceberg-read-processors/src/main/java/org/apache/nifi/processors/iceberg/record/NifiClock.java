package org.apache.nifi.processors.iceberg.record;

import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalTime;

/** Reads the times that NiFi's Record Readers give. */
public final class NifiClock {
    private NifiClock() {}

    /** With the milliseconds, which {@link Time#toLocalTime} drops. */
    public static LocalTime timeOf(Time time) {
        return new Timestamp(time.getTime()).toLocalDateTime().toLocalTime();
    }
}
