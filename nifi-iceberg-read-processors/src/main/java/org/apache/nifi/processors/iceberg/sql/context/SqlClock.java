package org.apache.nifi.processors.iceberg.sql.context;

import java.time.Instant;
import java.time.ZoneId;

/** The time zone of a query, and the instant that it takes for the current time. */
public record SqlClock(ZoneId zone, Instant now) {}
