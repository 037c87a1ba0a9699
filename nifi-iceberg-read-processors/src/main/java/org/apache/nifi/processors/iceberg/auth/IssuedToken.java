package org.apache.nifi.processors.iceberg.auth;

import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.jspecify.annotations.Nullable;

/** An OAuth2 access token. Its text form hides it. */
public record IssuedToken(String value, Optional<Instant> expiry) {
    /** @param issuer who to blame for a token that cannot be sent */
    public static IssuedToken of(@Nullable String token, Optional<Instant> expiry, String issuer, Secrets secrets) {
        if (token == null || token.isBlank()) {
            throw IcebergReadException.configuration(issuer + " gave no access token. Check its configuration");
        }
        String value = token.strip();
        secrets.addIssued(value);
        if (!value.matches("\\p{Print}+")) {
            throw IcebergReadException.configuration(issuer + " gave a token that cannot be sent in a header");
        }
        return new IssuedToken(value, expiry);
    }

    /** Tokens that are fetched when the last one is refused or about to expire. */
    public static Credentials<IssuedToken> cached(Supplier<IssuedToken> fetch) {
        return new CachedCredentials<>(stale -> fetch.get(), IssuedToken::expiry, InstantSource.system());
    }

    /** The value of an Authorization header. */
    public String authorization() {
        return "Bearer " + value;
    }

    @Override
    public String toString() {
        return "IssuedToken";
    }
}
