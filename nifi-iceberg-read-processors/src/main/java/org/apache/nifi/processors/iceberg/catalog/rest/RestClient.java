package org.apache.nifi.processors.iceberg.catalog.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.rest.BaseHTTPClient;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.ParserContext;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.RemoteSigningConfig;
import org.apache.iceberg.rest.RemoteSigningConfigParser;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.credentials.CredentialParser;
import org.apache.iceberg.rest.requests.PlanTableScanRequest;
import org.apache.iceberg.rest.responses.BaseScanTaskResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.util.JsonUtil;
import org.apache.nifi.processors.iceberg.auth.Credentials;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataReader;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.jspecify.annotations.Nullable;

/**
 * The client under Iceberg's REST catalog. Iceberg's own cannot sign in again after a refusal, take an SSL context as an
 * object, or be stopped while it backs off.
 */
final class RestClient extends BaseHTTPClient {
    private final String base;
    private final Map<String, String> baseHeaders;
    private final Delegation delegation;
    private final Map<String, Object> planRequests;
    private final RestTransport transport;
    private final Credentials<RestSigners.Signer> signers;
    private final Consumer<PlanCredentials> onPlanCredentials;

    /** @param planId empty if the server gave none */
    record PlanCredentials(String path, String planId, List<Credential> credentials) {}

    RestClient(
            String uri,
            Map<String, String> baseHeaders,
            Delegation delegation,
            Map<String, Object> planRequests,
            RestTransport transport,
            Credentials<RestSigners.Signer> signers,
            Consumer<PlanCredentials> onPlanCredentials) {
        this.base = RESTUtil.stripTrailingSlash(uri);
        this.baseHeaders = baseHeaders;
        this.delegation = delegation;
        this.planRequests = planRequests;
        this.transport = transport;
        this.signers = signers;
        this.onPlanCredentials = onPlanCredentials;
        if (!base.matches("(?i)https?://[^\\s@]+")) {
            throw IcebergReadException.configuration(
                    "The catalog's URI must start with http:// or https://, and hold no user name or space");
        }
    }

    static boolean isSameServer(String catalogUri, String other) {
        return (other + "/").startsWith(catalogUri.replaceFirst("^(\\w+://[^/]*).*", "$1") + "/");
    }

    /** A catalog may name another path for itself. It may not have the service's token sent to another server. */
    static String onSameServer(String configured, String advertised) {
        return isSameServer(configured, advertised) ? advertised : configured;
    }

    /**
     * For an endpoint that the catalog has named, and whose answer's headers matter.
     *
     * @param advertised the base of the endpoint; null for the catalog's own
     */
    RestTransport.Answer post(@Nullable String advertised, String endpoint, Map<String, String> headers, Object body) {
        if (endpoint.contains("://") && !isSameServer(base, endpoint)) {
            throw IcebergReadException.configuration(
                    "The catalog names an endpoint on another server than " + base + ", where its token is not sent");
        }
        HTTPRequest request = ImmutableHTTPRequest.builder()
                .from(buildRequest(HTTPRequest.HTTPMethod.POST, endpoint.replaceFirst("^/+", ""), null, headers, body))
                .baseUri(URI.create(
                        RESTUtil.stripTrailingSlash(onSameServer(base, Objects.requireNonNullElse(advertised, base)))))
                .build();
        return transport.retries().call("The catalog at " + base, signers, signer -> {
            RestTransport.Answer answer = transport.send(signer.sign(request));
            if (!answer.isSuccess()) {
                throw transport.failure(answer);
            }
            answer.wholeJson();
            return answer;
        });
    }

    /** Has the table's latest plan made again, for the credentials that come with it. None if it is not made at once. */
    List<Credential> planForCredentials(String tablePath) {
        List<Credential> credentials = new ArrayList<>();
        Object request = planRequests.get(tablePath + "/plan");
        if (request != null) {
            post(null, tablePath + "/plan", Map.of(), request)
                    .json()
                    .path("storage-credentials")
                    .forEach(one -> credentials.add(CredentialParser.fromJson(one)));
        }
        return credentials;
    }

    /** The path to ask for an endpoint that the catalog named. Empty if it is elsewhere, where no token may go. */
    Optional<String> pathOf(String endpoint) {
        if (endpoint.startsWith(base + "/")) {
            return Optional.of(endpoint.substring(base.length() + 1));
        }
        return endpoint.contains("://") ? Optional.empty() : Optional.of(endpoint.replaceFirst("^/+", ""));
    }

    @Override
    public RESTClient withAuthSession(AuthSession unused) {
        return this;
    }

    @Override
    protected HTTPRequest buildRequest(
            HTTPRequest.HTTPMethod method,
            String path,
            @Nullable Map<String, String> query,
            @Nullable Map<String, String> headers,
            @Nullable Object body) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.put("Accept", "application/json");
        all.put("Content-Type", "application/json");
        all.put("X-Client-Version", IcebergBuild.fullVersion());
        all.putAll(baseHeaders);
        all.putAll(Objects.requireNonNullElse(headers, Map.of()));
        delegation.header(path).ifPresent(value -> all.put(Delegation.HEADER, value));
        return ImmutableHTTPRequest.builder()
                .baseUri(URI.create(base))
                .method(method)
                .path(path)
                .queryParameters(Objects.requireNonNullElse(query, Map.of()))
                .headers(HTTPHeaders.of(all))
                .body(body)
                .build();
    }

    @Override
    protected <T extends RESTResponse> @Nullable T execute(
            HTTPRequest request,
            @Nullable Class<T> type,
            Consumer<ErrorResponse> errorHandler,
            Consumer<Map<String, String>> responseHeaders) {
        return execute(request, type, errorHandler, responseHeaders, null);
    }

    /** Passes on no header, since given an ETag, Iceberg would reuse a table along with its old storage credentials. */
    @Override
    protected <T extends RESTResponse> @Nullable T execute(
            HTTPRequest request,
            @Nullable Class<T> type,
            Consumer<ErrorResponse> errorHandler,
            Consumer<Map<String, String>> responseHeaders,
            @Nullable ParserContext context) {
        if (request.body() instanceof PlanTableScanRequest plan) {
            planRequests.put(request.path(), plan);
        }
        MetadataReader.Document answer = transport.retries().call("The catalog at " + base, signers, signer -> {
            Optional<String> known = Revision.known().filter(etag -> type == LoadTableResponse.class);
            RestTransport.Answer received = transport.send(signer.sign(
                    known.map(etag -> RestSigners.withHeaders(request, Map.of("If-None-Match", etag)))
                            .orElse(request)));
            if (known.isPresent() && received.status() == HttpStatus.SC_NOT_MODIFIED) {
                Revision.see(known.get());
            } else if (type == LoadTableResponse.class && received.isSuccess()) {
                Revision.see(received.headers().get("ETag"));
            }
            if (received.isSuccess()) {
                if (type != null) {
                    received.wholeJson();
                }
                return received.document();
            }
            String problem = received.json().at("/error/type").asText();
            boolean named = request.path().contains("/namespaces/");
            if (received.status() == 404
                    && named
                    && !received.start().isEmpty()
                    && !received.json().isObject()) {
                throw new RemoteFailure(
                        RemoteFailure.Reaction.RETRY,
                        "HTTP 404 with a page that is not the catalog's, as from a proxy or gateway that has lost its route");
            }
            if (received.status() == 404 && (!problem.isEmpty() || named)) {
                errorHandler.accept(ErrorResponse.builder()
                        .responseCode(received.status())
                        .withType(problem)
                        .withMessage(transport.detail(received))
                        .build());
            }
            throw transport.failure(received);
        });
        return type == null ? null : parse(request, answer, type, context);
    }

    private <T extends RESTResponse> T parse(
            HTTPRequest request, MetadataReader.Document document, Class<T> type, @Nullable ParserContext context) {
        if (!(document.json() instanceof ObjectNode object)) {
            throw IcebergReadException.configuration(
                    "The server at " + base + " did not answer as an Iceberg REST catalog does. Check the Catalog URI");
        }
        refuseRestrictions(object.path("read-restrictions"));

        List<Credential> credentials = new ArrayList<>();
        object.path("storage-credentials").forEach(one -> credentials.add(CredentialParser.fromJson(one)));
        credentials.forEach(one -> transport.retries().secrets().addIssued(one.config()));
        if (BaseScanTaskResponse.class.isAssignableFrom(type) && !credentials.isEmpty()) {
            // Left in the plan, they would go to a FileIO of Iceberg's making, which could not renew them.
            object.remove("storage-credentials");
            String planId = object.path("plan-id").asText(request.path().replaceFirst(".*/plan(/|$)", ""));
            onPlanCredentials.accept(new PlanCredentials(request.path(), planId, credentials));
        }
        try {
            if (type == LoadTableResponse.class && object.get("metadata") instanceof ObjectNode metadata) {
                return type.cast(loaded(document, object, metadata, credentials));
            }
            ObjectReader reader = request.mapper().readerFor(type);
            return (context == null ? reader : reader.with(context.toInjectableValues())).readValue(object);
        } catch (IOException | RuntimeException failure) {
            throw transport
                    .retries()
                    .secrets()
                    .hide(Failures.withContext("Cannot understand the catalog's answer", failure));
        }
    }

    private static LoadTableResponse loaded(
            MetadataReader.Document document, ObjectNode answer, ObjectNode metadata, List<Credential> credentials) {
        return LoadTableResponse.builder()
                .withTableMetadata(document.toMetadata(metadata, JsonUtil.getStringOrNull("metadata-location", answer)))
                .addAllConfig(answer.hasNonNull("config") ? JsonUtil.getStringMap("config", answer) : Map.of())
                .addAllCredentials(credentials)
                .withRemoteSigningConfig(
                        answer.hasNonNull("remote-signing-config")
                                ? RemoteSigningConfigParser.fromJson(answer.get("remote-signing-config"))
                                : RemoteSigningConfig.EMPTY)
                .build();
    }

    /** The catalog leaves it to the reader to hide rows and values, and Iceberg's client would ignore that. */
    private static void refuseRestrictions(JsonNode restrictions) {
        List<String> kinds = restrictions.properties().stream()
                .filter(kind -> kind.getValue().isContainerNode()
                        ? !kind.getValue().isEmpty()
                        : !kind.getValue().isNull() && !kind.getValue().booleanValue())
                .map(Map.Entry::getKey)
                .toList();
        if (!kinds.isEmpty()) {
            throw IcebergReadException.unsupported(
                    "The catalog allows this table to be read only under read-restrictions (%s), which this bundle does not apply. Sign in as a principal that may read the whole table"
                            .formatted(String.join(", ", kinds)));
        }
    }

    /** The connections belong to the catalog. */
    @Override
    public void close() {}
}
