package org.apache.nifi.processors.iceberg.sql.expression;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** What an expression depends on besides its operands. */
public record Environment(SqlClock clock, Cancellation cancellation) {
    /** For work whose outcome does not depend on the clock. */
    public static final Environment UTC =
            new Environment(new SqlClock(ZoneOffset.UTC, Instant.EPOCH), Cancellation.NEVER);

    ZoneId zone() {
        return clock.zone().normalized();
    }
}
