package org.apache.nifi.processors.iceberg.remote.identity;

import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.nifi.oauth2.AccessToken;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;

/** The tokens of a NiFi token provider. It is asked for each request, as it does its own caching. */
public record ProvidedTokens(OAuth2AccessTokenProvider provider, Secrets secrets) implements Credentials<IssuedToken> {
    private static final String ISSUER = "The OAuth2 token provider";
    /** Providers came to have this method in NiFi 2.4. */
    private static final String REFRESH = "refreshAccessDetails";

    private static final Pattern BUSY = Pattern.compile("HTTP (429|5\\d\\d)");

    @Override
    public IssuedToken current() {
        AccessToken token;
        try {
            token = provider.getAccessDetails();
        } catch (RuntimeException failure) {
            IcebergReadException explained = explain(failure);
            throw explained.kind() == ErrorKind.TRANSIENT
                    ? new RemoteFailure(Reaction.RETRY, String.valueOf(explained.getMessage()))
                    : explained;
        }
        return IssuedToken.of(token == null ? null : token.getAccessToken(), Optional.empty(), ISSUER, secrets);
    }

    @Override
    public boolean renew(IssuedToken refused) {
        ForeignObject newer = new ForeignObject(provider);
        if (newer.method(REFRESH).isPresent()) {
            try {
                newer.call(REFRESH);
            } catch (RuntimeException failure) {
                throw explain(failure);
            }
        }
        return true;
    }

    private IcebergReadException explain(RuntimeException failure) {
        String message =
                secrets.hide(ISSUER + " failed: " + Failures.explain(failure).getMessage());
        boolean passing =
                failure instanceof UncheckedIOException || BUSY.matcher(message).find();
        return new IcebergReadException(passing ? ErrorKind.TRANSIENT : ErrorKind.CONFIGURATION, message, null);
    }
}
