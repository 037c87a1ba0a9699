package org.apache.nifi.processors.iceberg.catalog;

import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.nifi.oauth2.AccessToken;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.processors.iceberg.catalog.remote.Credentials;
import org.apache.nifi.processors.iceberg.catalog.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.catalog.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.catalog.remote.Secrets;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** The tokens of a NiFi token provider. It is asked for each request, as it does its own caching. */
record ProvidedTokens(OAuth2AccessTokenProvider provider, Secrets secrets) implements Credentials<RestSigners.Signer> {
    private static final String ISSUER = "The OAuth2 token provider";
    /** Providers came to have this method in NiFi 2.4. */
    private static final String REFRESH = "refreshAccessDetails";

    private static final Pattern BUSY = Pattern.compile("HTTP (429|5\\d\\d)");

    @Override
    public RestSigners.Signer current() {
        AccessToken token;
        try {
            token = provider.getAccessDetails();
        } catch (RuntimeException failure) {
            String detail = ISSUER + " failed: " + Failures.explain(failure).getMessage();
            if (failure instanceof UncheckedIOException || BUSY.matcher(detail).find()) {
                throw new RemoteFailure(Reaction.RETRY, detail);
            }
            throw IcebergReadException.configuration(secrets.hide(detail));
        }
        return new RestSigners.Bearer(token == null ? null : token.getAccessToken(), Optional.empty(), ISSUER, secrets);
    }

    @Override
    public boolean renew(RestSigners.Signer refused) {
        ForeignObject newer = new ForeignObject(provider);
        try {
            if (newer.method(REFRESH).isPresent()) {
                newer.call(REFRESH);
            }
            return true;
        } catch (RuntimeException failure) {
            // A provider without a refresh token may fail here, and still sign in afresh when it is next asked.
            return true;
        }
    }
}
