package org.apache.nifi.processors.iceberg.remote.identity;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.io.CloseMode;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.jspecify.annotations.Nullable;

/** Sends the requests of the identity libraries through the proxy, and with the certificates, that the service names. */
final class TokenRequests implements AutoCloseable {
    private static final int LONGEST_ANSWER = 1 << 20;

    private final Network network;
    private final Map<String, String> properties;
    private final Map<Network, CloseableHttpClient> clients = new ConcurrentHashMap<>();

    /** @param onThisHost whether it is for the identity service of the machine itself, which no proxy can reach */
    record Request(
            String method,
            String url,
            Map<String, String> headers,
            @Nullable String body,
            boolean onThisHost) {}

    record Answer(int status, String body) {}

    /** It throws {@link RemoteFailure} for an outage, so that the libraries' own retries stay out of it. */
    @FunctionalInterface
    interface Sender {
        Answer send(Request request) throws IOException;
    }

    TokenRequests(Network network, Map<String, String> properties) {
        this.network = network;
        this.properties = properties;
    }

    Answer send(Request request) throws IOException {
        HttpUriRequestBase message = new HttpUriRequestBase(request.method(), URI.create(request.url()));
        request.headers().forEach(message::setHeader);
        if (request.body() != null) {
            message.setEntity(new ByteArrayEntity(request.body().getBytes(StandardCharsets.UTF_8), null));
        }
        Answer answer = clients.computeIfAbsent(
                        request.onThisHost() ? Network.DIRECT : network, way -> way.newClient(properties))
                .execute(
                        message,
                        response -> new Answer(
                                response.getCode(),
                                response.getEntity() == null
                                        ? ""
                                        : EntityUtils.toString(
                                                response.getEntity(), StandardCharsets.UTF_8, LONGEST_ANSWER)));
        if (answer.status() == 429 || answer.status() >= 500) {
            throw RemoteFailure.ofStatus(answer.status(), "", null);
        }
        return answer;
    }

    @Override
    public void close() {
        clients.values().forEach(client -> client.close(CloseMode.IMMEDIATE));
    }
}
