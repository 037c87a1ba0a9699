package org.apache.nifi.processors.iceberg.flow.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private final AtomicLong seconds = new AtomicLong();
    private final Backoff backoff = new Backoff(() -> TimeUnit.SECONDS.toNanos(seconds.get()));

    private List<Long> attemptsUntil(long end) {
        List<Long> attempts = new ArrayList<>();
        for (; seconds.get() < end; seconds.incrementAndGet()) {
            if (backoff.isDue("a")) {
                attempts.add(seconds.get());
                backoff.note("a", true);
            }
        }
        return attempts;
    }

    @Test
    void anErrorThatLastsIsTriedAboutOnceAMinute() {
        assertThat(attemptsUntil(200)).containsExactly(0L, 1L, 2L, 4L, 8L, 16L, 31L, 59L, 113L, 167L);
        assertThat(backoff.isDue("b")).isTrue();

        backoff.note("a", false);
        assertThat(attemptsUntil(203)).containsExactly(200L, 201L, 202L);
    }
}
