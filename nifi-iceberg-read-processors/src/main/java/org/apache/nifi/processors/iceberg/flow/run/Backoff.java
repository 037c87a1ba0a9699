package org.apache.nifi.processors.iceberg.flow.run;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Spaces out the attempts at something that keeps failing: each waits as long as the error has lasted. Safe for several threads. */
public final class Backoff {
    /** NiFi's own yield covers a shorter wait. */
    private static final long SHORTEST_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final LongSupplier clock;
    private final Map<String, Failing> failing = new ConcurrentHashMap<>();

    private record Failing(long since, long latest) {}

    Backoff(LongSupplier nanoClock) {
        this.clock = nanoClock;
    }

    public boolean isDue(String subject) {
        Failing known = failing.get(subject);
        long wait = known == null ? 0 : Math.min(known.latest() - known.since(), LONGEST_NANOS);
        // A little early, or a schedule of the same period would miss every other turn.
        return known == null || wait < SHORTEST_NANOS || clock.getAsLong() - known.latest() >= wait / 10 * 9;
    }

    public void note(String subject, boolean failed) {
        long now = clock.getAsLong();
        failing.compute(
                subject, (unused, known) -> failed ? new Failing(known == null ? now : known.since(), now) : null);
    }
}
