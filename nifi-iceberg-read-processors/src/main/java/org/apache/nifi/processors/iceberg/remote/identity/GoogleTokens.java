package org.apache.nifi.processors.iceberg.remote.identity;

import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Date;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Retries;

/** Tokens for Google Cloud, through Google's own library. */
final class GoogleTokens {
    private static final String PEER = "Google's token service";
    private static final String SCOPE = "https://www.googleapis.com/auth/cloud-platform";

    private GoogleTokens() {}

    static Credentials<IssuedToken> of(GoogleIdentity identity, TokenRequests.Sender sender, Retries retries) {
        return IssuedToken.cached(() -> retries.call(PEER, () -> identity, same -> {
            try {
                AccessToken token =
                        credentials(identity, sender).createScoped(SCOPE).refreshAccessToken();
                return IssuedToken.of(
                        token.getTokenValue(),
                        Optional.ofNullable(token.getExpirationTime()).map(Date::toInstant),
                        PEER,
                        retries.secrets());
            } catch (IOException failure) {
                throw TokenFailures.of(failure);
            }
        }));
    }

    private static GoogleCredentials credentials(GoogleIdentity identity, TokenRequests.Sender sender)
            throws IOException {
        String key = identity.serviceAccountKey();
        if (key == null) {
            // The library keeps these for the life of the JVM, so they cannot use one catalog's connections.
            return GoogleCredentials.getApplicationDefault();
        }
        try {
            return ServiceAccountCredentials.fromStream(
                            new ByteArrayInputStream(key.getBytes(StandardCharsets.UTF_8)),
                            () -> new GoogleTransport(sender))
                    .createWithCustomRetryStrategy(false);
        } catch (IOException | RuntimeException quotesTheKey) {
            throw IcebergReadException.configuration(
                    "Google Service Account Key must be the whole JSON file of a service account's key");
        }
    }
}
