package org.apache.nifi.processors.iceberg.rig.canvas;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for something that another process does. The limits are there to end a hang, not to time anything. */
public final class Await {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final long FIRST_PAUSE_MILLISECONDS = 20;
    private static final long LONGEST_PAUSE_MILLISECONDS = 300;

    private Await() {}

    public static void until(String what, BooleanSupplier condition) {
        until(what, LIMIT, condition);
    }

    public static void until(String what, Duration limit, BooleanSupplier condition) {
        value(what, limit, () -> Optional.of(true).filter(unused -> condition.getAsBoolean()));
    }

    public static <T> T value(String what, Supplier<Optional<T>> attempt) {
        return value(what, LIMIT, attempt);
    }

    public static <T> T value(String what, Duration limit, Supplier<Optional<T>> attempt) {
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_MILLISECONDS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS)) {
            Optional<T> value = attempt.get();
            if (value.isPresent()) {
                return value.get();
            }
            if (System.nanoTime() - start > limit.toNanos()) {
                throw new IllegalStateException("Waited " + limit.toSeconds() + " s for " + what);
            }
            pause(Duration.ofMillis(pause));
        }
    }

    public static void pause(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting", interruption);
        }
    }
}
