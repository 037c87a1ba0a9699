package org.apache.nifi.processors.iceberg.remote;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One failed attempt, and what {@link Retries} should do about it. */
public final class RemoteFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Reaction reaction;
    private final Duration retryAfter;

    public enum Reaction {
        RETRY,
        SIGN_IN_AGAIN,
        GIVE_UP
    }

    public RemoteFailure(Reaction reaction, String detail) {
        this(reaction, detail, Duration.ZERO);
    }

    private RemoteFailure(Reaction reaction, String detail, Duration retryAfter) {
        super(detail);
        this.reaction = reaction;
        this.retryAfter = retryAfter;
    }

    /** @param retryAfter the response's Retry-After header */
    public static RemoteFailure ofStatus(int status, String detail, @Nullable String retryAfter) {
        Reaction reaction =
                switch (status) {
                    case 401, 419 -> Reaction.SIGN_IN_AGAIN;
                    case 408, 429 -> Reaction.RETRY;
                    default -> status >= 500 && status != 501 ? Reaction.RETRY : Reaction.GIVE_UP;
                };
        long seconds = retryAfter != null && retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0;
        return new RemoteFailure(reaction, ("HTTP " + status + " " + detail).strip(), Duration.ofSeconds(seconds));
    }

    public RemoteFailure with(Reaction other) {
        return new RemoteFailure(other, detail(), retryAfter);
    }

    Reaction reaction() {
        return reaction;
    }

    String detail() {
        return String.valueOf(getMessage());
    }

    Duration retryAfter() {
        return retryAfter;
    }
}
