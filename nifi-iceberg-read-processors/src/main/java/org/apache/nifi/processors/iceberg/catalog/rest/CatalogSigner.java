package org.apache.nifi.processors.iceberg.catalog.rest;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RemoteSigningConfig;
import org.apache.iceberg.rest.RemoteSigningConfigParser;
import org.apache.iceberg.rest.requests.ImmutableRemoteSignRequest;
import org.apache.iceberg.rest.requests.RemoteSignRequest;
import org.apache.iceberg.rest.responses.RemoteSignResponse;
import org.apache.iceberg.rest.responses.RemoteSignResponseParser;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.RequestSigner;

/** Asks a REST catalog to sign the requests for one table's files. */
final class CatalogSigner implements RequestSigner {
    /** As long as Iceberg's own client keeps a signature. S3 accepts one for 15 minutes. */
    private static final Duration KEPT = Duration.ofSeconds(30);

    private static final int MOST_KEPT = 200;

    private final RestClient client;
    private final String tablePath;
    private final Credentials<Grant> grants;
    private final Secrets secrets;
    private final Cache<RemoteSignRequest, Signed> signatures = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(KEPT)
            .maximumSize(MOST_KEPT)
            .build();

    CatalogSigner(RestClient client, String tablePath, Credentials<Grant> grants, Secrets secrets) {
        this.client = client;
        this.tablePath = tablePath;
        this.grants = grants;
        this.secrets = secrets;
    }

    static boolean isOffered(Grant grant) {
        return Boolean.parseBoolean(grant.properties().get(S3FileIOProperties.REMOTE_SIGNING_ENABLED))
                || grant.properties().containsKey(RESTCatalogProperties.REMOTE_SIGNING_CONFIG);
    }

    @Override
    public Signed sign(String method, String region, URI uri, Map<String, List<String>> headers) {
        ImmutableRemoteSignRequest request = ImmutableRemoteSignRequest.builder()
                .method(method)
                .region(region)
                .uri(uri)
                .headers(headers)
                .build();
        Signed known = signatures.getIfPresent(request);
        if (known != null) {
            return known;
        }
        Grant grant = grants.current();
        try {
            return ask(request, grant.properties());
        } catch (IcebergReadException failure) {
            if (failure.kind() != ErrorKind.CONFIGURATION) {
                throw failure;
            }
            // The endpoint that Nessie gives with a table expires.
            grants.renew(grant);
            return ask(request, grants.current().properties());
        }
    }

    private Signed ask(ImmutableRemoteSignRequest request, Map<String, String> table) {
        RemoteSigningConfig config = Optional.ofNullable(table.get(RESTCatalogProperties.REMOTE_SIGNING_CONFIG))
                .map(RemoteSigningConfigParser::fromJson)
                .orElse(RemoteSigningConfig.EMPTY);
        Optional<String> base = setting(table, "signer.uri");
        String endpoint =
                setting(table, "signer.endpoint").orElse(base.isPresent() ? "v1/aws/s3/sign" : tablePath + "/sign");
        RestTransport.Answer answer = client.post(
                base.orElse(null),
                endpoint,
                config.headers().entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, header -> String.join(",", header.getValue()))),
                request.withProperties(config.properties()));
        RemoteSignResponse response = RemoteSignResponseParser.fromJson(answer.json());
        response.headers().forEach((name, values) -> {
            if (Secrets.isSecret(name)) {
                values.forEach(secrets::addIssued);
            }
        });
        Signed signed = new Signed(response.uri(), response.headers());
        if (answer.headers().getOrDefault("Cache-Control", "").contains("private")) {
            signatures.put(request, signed);
        }
        return signed;
    }

    private static Optional<String> setting(Map<String, String> table, String name) {
        return Optional.ofNullable(table.getOrDefault(name, table.get("s3." + name)));
    }
}
