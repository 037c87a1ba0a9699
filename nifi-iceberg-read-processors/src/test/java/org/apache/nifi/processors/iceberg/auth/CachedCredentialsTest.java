package org.apache.nifi.processors.iceberg.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CachedCredentialsTest {
    private Instant now = Instant.EPOCH;
    private Duration lifetime = Duration.ofSeconds(5);
    private boolean issuerDown;
    private int fetches;

    /** Each credential is its own time of expiry. */
    private final CachedCredentials<Instant> credentials = new CachedCredentials<>(
            stale -> {
                fetches++;
                if (issuerDown) {
                    throw IcebergReadException.configuration("Down");
                }
                return now.plus(lifetime);
            },
            Optional::of,
            () -> now);

    @ParameterizedTest
    @CsvSource({"5,15,4", "3600,10000,4"})
    void neverHandsOutExpiredCredentials(int lifeSeconds, int readSeconds, int expectedFetches) {
        lifetime = Duration.ofSeconds(lifeSeconds);
        for (; now.getEpochSecond() < readSeconds; now = now.plusMillis(100)) {
            assertThat(credentials.current()).isAfter(now);
        }
        assertThat(fetches).isEqualTo(expectedFetches);
    }

    @Test
    void keepsTheOldOnesIfAnEarlyRenewalFails() {
        Instant first = credentials.current();
        issuerDown = true;
        now = now.plusMillis(4500);
        assertThat(List.of(credentials.current(), credentials.current())).containsOnly(first);
        assertThat(fetches).isEqualTo(2);
        assertThatThrownBy(() -> credentials.renew(first)).hasMessage("Down");
    }

    @Test
    void doesNotFetchForEveryRequestWhenAClockIsWrong() {
        lifetime = Duration.ofHours(-1);
        credentials.current();
        credentials.current();
        assertThat(fetches).isEqualTo(1);
    }
}
