package org.apache.nifi.processors.iceberg.rig.canvas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** NiFi's REST API. Paths start after /nifi-api, and a body is anything that Jackson can write. */
public final class RestClient {
    static final ObjectMapper JSON = new ObjectMapper();

    private static final Duration REQUEST_LIMIT = Duration.ofMinutes(2);
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final URI base;

    public RestClient(URI base) {
        this.base = base;
    }

    public JsonNode get(String path) {
        return parse(bytes(path));
    }

    /** Empty while NiFi is down or refuses. */
    public Optional<JsonNode> tryGet(String path) {
        try {
            return Optional.of(get(path));
        } catch (UncheckedIOException unavailable) {
            return Optional.empty();
        }
    }

    public byte[] bytes(String path) {
        return send("GET", path, null);
    }

    public JsonNode post(String path, Object body) {
        return parse(send("POST", path, body));
    }

    public JsonNode put(String path, Object body) {
        return parse(send("PUT", path, body));
    }

    public JsonNode delete(String path) {
        return parse(send("DELETE", path, null));
    }

    /** Creates a component, and gives its entity. */
    public JsonNode create(String path, Map<String, ?> component) {
        return post(path, Map.of("revision", Map.of("version", 0), "component", component));
    }

    /**
     * Submits a request that NiFi works on in the background, waits for it and removes it.
     *
     * @param pointer to the request's description within the answers
     * @return that description, once it is finished
     */
    public JsonNode complete(String path, Object body, String pointer) {
        JsonNode submitted = post(path, body).at(pointer);
        String request = path + "/"
                + submitted.path(submitted.has("id") ? "id" : "requestId").asText();
        JsonNode finished = Await.value(
                request,
                () -> Optional.of(get(request).at(pointer))
                        .filter(state -> state.path("finished").asBoolean()
                                || state.path("complete").asBoolean()));
        delete(request);
        if (finished.hasNonNull("failureReason")) {
            throw new IllegalStateException(
                    path + " failed: " + finished.path("failureReason").asText());
        }
        return finished;
    }

    private byte[] send(String method, String path, @Nullable Object body) {
        try {
            HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                    .timeout(REQUEST_LIMIT)
                    .header("Content-Type", "application/json")
                    .method(
                            method,
                            body == null
                                    ? HttpRequest.BodyPublishers.noBody()
                                    : HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body)))
                    .build();
            HttpResponse<byte[]> response = HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray());
            if (response.statusCode() / 100 != 2) {
                throw new IOException(
                        response.statusCode() + " " + new String(response.body(), StandardCharsets.UTF_8));
            }
            return response.body();
        } catch (IOException failure) {
            throw new UncheckedIOException(method + " " + path + ": " + failure, failure);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted during " + method + " " + path, interruption);
        }
    }

    private static JsonNode parse(byte[] answer) {
        try {
            return JSON.readTree(answer);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
