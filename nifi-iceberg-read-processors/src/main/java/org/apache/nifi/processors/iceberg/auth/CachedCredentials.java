package org.apache.nifi.processors.iceberg.auth;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** Credentials that are fetched once for all threads, and again when they are refused or about to expire. */
public final class CachedCredentials<T> implements Credentials<T> {
    private static final Duration LONGEST_MARGIN = Duration.ofMinutes(5);

    private final Function<@Nullable T, T> fetch;
    private final Function<T, Optional<Instant>> expiry;
    private final InstantSource clock;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Held<T> held;

    private record Held<T>(T value, Instant renewAt) {}

    /** @param fetch gives the successor of its argument, which is null the first time */
    public CachedCredentials(
            Function<@Nullable T, T> fetch, Function<T, Optional<Instant>> expiry, InstantSource clock) {
        this.fetch = fetch;
        this.expiry = expiry;
        this.clock = clock;
    }

    @Override
    public T current() {
        Held<T> seen = held;
        if (seen == null) {
            return update(value -> value == null ? fetch.apply(null) : value);
        }
        if (clock.instant().isAfter(seen.renewAt()) && lock.tryLock()) {
            try {
                return renewEarly(seen);
            } finally {
                lock.unlock();
            }
        }
        return seen.value();
    }

    private T renewEarly(Held<T> seen) {
        if (held == seen) {
            held = new Held<>(seen.value(), Instant.MAX);
            try {
                return update(fetch);
            } catch (IcebergReadException failure) {
                // The old ones may outlast the issuer's trouble. If not, their refusal brings this failure out.
                return seen.value();
            }
        }
        return Objects.requireNonNull(held).value();
    }

    @Override
    public boolean renew(T refused) {
        update(value -> value == null || value == refused ? fetch.apply(value) : value);
        return true;
    }

    /** Replaces the credentials, with no other replacement under way. */
    public T update(Function<@Nullable T, T> change) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException interruption) {
            throw Workers.interrupted();
        }
        try {
            Held<T> before = held;
            T value = change.apply(before == null ? null : before.value());
            if (before == null || value != before.value()) {
                held = new Held<>(
                        value, expiry.apply(value).map(this::renewalTime).orElse(Instant.MAX));
            }
            return value;
        } finally {
            lock.unlock();
        }
    }

    private Instant renewalTime(Instant expiresAt) {
        Duration margin = Duration.between(clock.instant(), expiresAt).dividedBy(5);
        // Credentials that arrive expired show a wrong clock. Only the server can then say when they end.
        return margin.isPositive() ? expiresAt.minus(Collections.min(List.of(margin, LONGEST_MARGIN))) : Instant.MAX;
    }
}
