package org.apache.nifi.processors.iceberg.storage.file;

import java.util.Optional;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.jspecify.annotations.Nullable;

/** A service's tokens as one store uses them: it remembers the last, so that a refusal can replace it. */
public final class StoreTokens {
    private final Optional<Credentials<IssuedToken>> tokens;
    private volatile @Nullable IssuedToken used;

    public StoreTokens(Optional<Credentials<IssuedToken>> tokens) {
        this.tokens = tokens;
    }

    /** The value of an Authorization header; empty if the service has no such identity. */
    public Optional<String> authorization() {
        Optional<IssuedToken> token = tokens.map(Credentials::current);
        used = token.orElse(null);
        return token.map(IssuedToken::authorization);
    }

    public boolean renew() {
        IssuedToken refused = used;
        return refused != null && tokens.orElseThrow().renew(refused);
    }
}
