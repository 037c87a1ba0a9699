package org.apache.nifi.processors.iceberg.remote.identity;

import java.nio.file.Path;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.jspecify.annotations.Nullable;

/** An identity in Microsoft Entra ID. The text forms hide the secrets. */
public sealed interface AzureIdentity {
    /** @param authority the URL of Entra ID, with the tenant as its path */
    record ServicePrincipal(String authority, String clientId, String secret) implements AzureIdentity {
        @Override
        public String toString() {
            return "ServicePrincipal[" + clientId + "]";
        }
    }

    record Workload(String authority, String clientId, Path tokenFile) implements AzureIdentity {}

    /** @param clientId null for the identity that the system has assigned */
    record Managed(@Nullable String clientId) implements AzureIdentity {}

    record Provided(OAuth2AccessTokenProvider provider) implements AzureIdentity {}
}
