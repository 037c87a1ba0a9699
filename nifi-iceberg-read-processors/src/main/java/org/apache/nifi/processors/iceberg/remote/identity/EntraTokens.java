package org.apache.nifi.processors.iceberg.remote.identity;

import com.microsoft.aad.msal4j.ClientCredentialFactory;
import com.microsoft.aad.msal4j.ClientCredentialParameters;
import com.microsoft.aad.msal4j.ConfidentialClientApplication;
import com.microsoft.aad.msal4j.HttpResponse;
import com.microsoft.aad.msal4j.IAuthenticationResult;
import com.microsoft.aad.msal4j.IClientCredential;
import com.microsoft.aad.msal4j.IHttpClient;
import com.microsoft.aad.msal4j.ManagedIdentityApplication;
import com.microsoft.aad.msal4j.ManagedIdentityId;
import com.microsoft.aad.msal4j.ManagedIdentityParameters;
import java.io.IOException;
import java.net.MalformedURLException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Retries;

/** Tokens for Azure Storage from Microsoft Entra ID, through Microsoft's own library. */
final class EntraTokens {
    private static final String PEER = "Microsoft Entra ID";
    private static final String STORAGE = "https://storage.azure.com/";

    private final TokenRequests.Sender sender;
    private final Retries retries;

    @FunctionalInterface
    private interface Flow {
        CompletableFuture<IAuthenticationResult> start(ExecutorService executor) throws Exception;
    }

    private EntraTokens(TokenRequests.Sender sender, Retries retries) {
        this.sender = sender;
        this.retries = retries;
    }

    static Credentials<IssuedToken> of(AzureIdentity identity, TokenRequests.Sender sender, Retries retries) {
        EntraTokens entra = new EntraTokens(sender, retries);
        return switch (identity) {
            case AzureIdentity.Provided provided -> new ProvidedTokens(provided.provider(), retries.secrets());
            case AzureIdentity.Managed managed -> entra.tokens(executor -> entra.managed(managed, executor));
            case AzureIdentity.ServicePrincipal principal -> {
                retries.secrets().addConfigured(principal.secret());
                IClientCredential secret = ClientCredentialFactory.createFromSecret(principal.secret());
                yield entra.tokens(
                        executor -> entra.client(principal.authority(), principal.clientId(), secret, executor));
            }
            case AzureIdentity.Workload workload ->
                entra.tokens(executor ->
                        entra.client(workload.authority(), workload.clientId(), entra.assertion(workload), executor));
        };
    }

    /** Kubernetes replaces the file before its token expires. */
    private IClientCredential assertion(AzureIdentity.Workload workload) {
        try {
            String token = Files.readString(workload.tokenFile()).strip();
            retries.secrets().addIssued(token);
            return ClientCredentialFactory.createFromClientAssertion(token);
        } catch (IOException failure) {
            throw IcebergReadException.configuration("Cannot read the federated token file " + workload.tokenFile());
        }
    }

    private CompletableFuture<IAuthenticationResult> client(
            String authority, String clientId, IClientCredential credential, ExecutorService executor)
            throws MalformedURLException {
        return ConfidentialClientApplication.builder(clientId, credential)
                .authority(authority)
                .validateAuthority(false)
                .instanceDiscovery(false)
                .httpClient(http(false))
                .executorService(executor)
                .disableInternalRetries()
                .build()
                .acquireToken(ClientCredentialParameters.builder(Set.of(STORAGE + ".default"))
                        .build());
    }

    private CompletableFuture<IAuthenticationResult> managed(AzureIdentity.Managed identity, ExecutorService executor)
            throws Exception {
        return ManagedIdentityApplication.builder(
                        identity.clientId() == null
                                ? ManagedIdentityId.systemAssigned()
                                : ManagedIdentityId.userAssignedClientId(identity.clientId()))
                .httpClient(http(true))
                .executorService(executor)
                .disableInternalRetries()
                .build()
                .acquireTokenForManagedIdentity(ManagedIdentityParameters.builder(STORAGE)
                        .forceRefresh(true)
                        .build());
    }

    private IHttpClient http(boolean onThisHost) {
        return request -> {
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            headers.put("Content-Type", "application/x-www-form-urlencoded");
            Objects.requireNonNullElse(request.headers(), Map.<String, String>of())
                    .forEach((name, value) -> headers.compute(name, (unused, usual) -> value == null ? usual : value));
            TokenRequests.Answer answer = sender.send(new TokenRequests.Request(
                    request.httpMethod().name(), request.url().toString(), headers, request.body(), onThisHost));
            return new HttpResponse().statusCode(answer.status()).body(answer.body());
        };
    }

    private Credentials<IssuedToken> tokens(Flow flow) {
        return IssuedToken.cached(() -> retries.call(PEER, () -> flow, this::fetch));
    }

    private IssuedToken fetch(Flow flow) {
        // The library would use the common pool, whose threads have another NAR's context loader.
        try (ExecutorService executor = Executors.newSingleThreadExecutor()) {
            IAuthenticationResult result = flow.start(executor).join();
            return IssuedToken.of(
                    result.accessToken(), Optional.of(result.expiresOnDate().toInstant()), PEER, retries.secrets());
        } catch (Exception failure) {
            throw TokenFailures.of(failure);
        }
    }
}
