package org.apache.nifi.processors.iceberg.plan.follow;

import java.time.Instant;

/** Where a reader that has no cursor begins. */
public sealed interface Start {
    record WholeTable() implements Start {}

    record Latest() implements Start {}

    record Earliest() implements Start {}

    record AfterSnapshot(long id) implements Start {}

    record AfterTime(Instant time) implements Start {}
}
