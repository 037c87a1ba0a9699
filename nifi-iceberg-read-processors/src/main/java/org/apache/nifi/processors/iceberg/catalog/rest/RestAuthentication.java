package org.apache.nifi.processors.iceberg.catalog.rest;

import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.jspecify.annotations.Nullable;

/** How to sign in to a REST catalog. The text forms hide the secrets. */
public sealed interface RestAuthentication {
    record None() implements RestAuthentication {}

    record BearerToken(String token) implements RestAuthentication {
        @Override
        public String toString() {
            return "BearerToken";
        }
    }

    /** @param endpoint null for the catalog's own token endpoint */
    record ClientCredentials(
            @Nullable String endpoint,
            @Nullable String clientId,
            String clientSecret,
            @Nullable String scopes,
            @Nullable String audience)
            implements RestAuthentication {
        @Override
        public String toString() {
            return "ClientCredentials[" + clientId + "]";
        }
    }

    record TokenProvider(OAuth2AccessTokenProvider provider) implements RestAuthentication {}

    /** With the tokens of the service's Entra ID identity. */
    record Azure() implements RestAuthentication {}

    record Google() implements RestAuthentication {}

    /** Signs with the AWS credentials and the region among the service's properties. */
    record SigV4(String signingName) implements RestAuthentication {}
}
