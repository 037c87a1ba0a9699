package org.apache.nifi.processors.iceberg.sql.expression;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.sql.SqlClock;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** What an expression depends on besides its operands. The clock is asked only by those that need it. */
record Environment(Supplier<SqlClock> clock, Cancellation cancellation) {
    /** For work whose outcome does not depend on the clock. */
    static final Environment UTC =
            new Environment(() -> new SqlClock(ZoneOffset.UTC, Instant.EPOCH), Cancellation.NEVER);

    ZoneId zone() {
        return clock.get().zone().normalized();
    }
}
