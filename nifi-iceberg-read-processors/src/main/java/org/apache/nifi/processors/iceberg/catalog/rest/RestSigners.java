package org.apache.nifi.processors.iceberg.catalog.rest;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.IssuedToken;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.identity.ProvidedTokens;
import org.apache.nifi.processors.iceberg.remote.identity.SignIns;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.regions.Region;

/** Turns each way of signing in to a REST catalog into something that signs requests. */
final class RestSigners {
    private RestSigners() {}

    @FunctionalInterface
    interface Signer {
        HTTPRequest sign(HTTPRequest request);
    }

    private record Bearer(IssuedToken token) implements Signer {
        @Override
        public HTTPRequest sign(HTTPRequest request) {
            return withHeaders(request, Map.of("Authorization", token.authorization()));
        }
    }

    /** @param service the service's properties, without any override */
    static Credentials<Signer> of(
            RestSource source, Map<String, String> service, RestTransport transport, SignIns signIns) {
        Secrets secrets = transport.retries().secrets();
        return switch (source.authentication()) {
            case RestAuthentication.None none -> always(request -> request);
            case RestAuthentication.BearerToken bearer -> {
                secrets.addConfigured(bearer.token().strip());
                yield always(new Bearer(
                        IssuedToken.of(bearer.token(), Optional.empty(), "The property Bearer Token", secrets)));
            }
            case RestAuthentication.ClientCredentials client -> {
                secrets.addConfigured(client.clientSecret());
                yield bearing(IssuedToken.cached(() -> fetchToken(source.uri(), client, service, transport)));
            }
            case RestAuthentication.TokenProvider provider -> bearing(new ProvidedTokens(provider.provider(), secrets));
            case RestAuthentication.Azure azure -> bearing(signIns.azure().orElseThrow());
            case RestAuthentication.Google google -> bearing(signIns.google().orElseThrow());
            case RestAuthentication.SigV4 sigV4 -> {
                Region region = Aws.region(service)
                        .orElseThrow(() -> IcebergReadException.configuration("SigV4 needs an AWS Region"));
                AwsCredentialsProvider credentials = signIns.aws().credentials(service, "SigV4");
                yield always(request -> signV4(request, credentials, sigV4.signingName(), region));
            }
        };
    }

    private static Credentials<Signer> bearing(Credentials<IssuedToken> tokens) {
        return new Credentials<>() {
            @Override
            public Signer current() {
                return new Bearer(tokens.current());
            }

            @Override
            public boolean renew(Signer refused) {
                return tokens.renew(((Bearer) refused).token());
            }
        };
    }

    private static Credentials<Signer> always(Signer signer) {
        return () -> signer;
    }

    private static IssuedToken fetchToken(
            String catalogUri,
            RestAuthentication.ClientCredentials client,
            Map<String, String> service,
            RestTransport transport) {
        Map<String, String> form =
                new HashMap<>(Map.of("grant_type", "client_credentials", "client_secret", client.clientSecret()));
        Optional.ofNullable(client.clientId()).ifPresent(id -> form.put("client_id", id));
        Optional.ofNullable(client.scopes()).ifPresent(scopes -> form.put("scope", scopes));
        Optional.ofNullable(client.audience()).ifPresent(audience -> form.put("audience", audience));
        // The service's headers, such as a realm, are for the catalog alone.
        boolean own = client.endpoint() == null || RestClient.isSameServer(catalogUri, client.endpoint());
        Map<String, String> headers = new HashMap<>(own ? RESTUtil.configHeaders(service) : Map.of());
        headers.keySet().removeIf(Delegation.HEADER::equalsIgnoreCase);
        headers.putAll(Map.of("Content-Type", "application/x-www-form-urlencoded", "Accept", "application/json"));
        HTTPRequest request = ImmutableHTTPRequest.builder()
                .method(HTTPRequest.HTTPMethod.POST)
                .baseUri(URI.create(catalogUri))
                .path(Objects.requireNonNullElse(client.endpoint(), ResourcePaths.tokens()))
                .headers(HTTPHeaders.of(headers))
                .body(form)
                .build();
        String peer = "The catalog's token endpoint " + request.requestUri();
        JsonNode token = transport.retries().call(peer, () -> request, same -> {
            RestTransport.Answer answer = transport.send(same);
            if (!answer.isSuccess()) {
                throw transport.failure(answer);
            }
            return answer.wholeJson();
        });
        int seconds = token.path("expires_in").asInt();
        Optional<Instant> expiry = seconds > 0 ? Optional.of(Instant.now().plusSeconds(seconds)) : Optional.empty();
        return IssuedToken.of(
                token.path("access_token").textValue(),
                expiry,
                peer,
                transport.retries().secrets());
    }

    private static HTTPRequest signV4(
            HTTPRequest request, AwsCredentialsProvider provider, String name, Region region) {
        AwsCredentials credentials;
        try {
            credentials = provider.resolveCredentials();
        } catch (SdkException failure) {
            throw Aws.failure(failure);
        }
        SdkHttpRequest unsigned = SdkHttpRequest.builder()
                .method(SdkHttpMethod.fromValue(request.method().name()))
                .uri(request.requestUri())
                .build();
        Map<String, String> headers = new HashMap<>();
        AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(credentials)
                        .request(unsigned)
                        .payload(ContentStreamProvider.fromUtf8String(
                                Objects.requireNonNullElse(request.encodedBody(), "")))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, name)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region.id()))
                .request()
                .forEachHeader((header, values) -> headers.put(header, values.getFirst()));
        return withHeaders(request, headers);
    }

    static HTTPRequest withHeaders(HTTPRequest request, Map<String, String> headers) {
        return ImmutableHTTPRequest.builder()
                .from(request)
                .headers(HTTPHeaders.of(headers).putIfAbsent(request.headers()))
                .build();
    }
}
