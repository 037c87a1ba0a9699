package org.apache.nifi.processors.iceberg.catalog.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.util.JsonUtil;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.Retries;

/** Sends one request to a catalog or a token endpoint, and reads the whole answer. */
record RestTransport(CloseableHttpClient connections, Retries retries) {
    private static final int LONGEST_DETAIL = 500;

    /** @param headers their names are the same in any letter case */
    record Answer(int status, Map<String, String> headers, byte[] body) {
        boolean isSuccess() {
            return status / 100 == 2;
        }

        /** Like {@link #json}, where JSON is due. A body without a length can be cut short and look complete. */
        JsonNode wholeJson() throws IOException {
            JsonNode json = json();
            if (json.isMissingNode() && new String(body, StandardCharsets.UTF_8).matches("(?s)\\s*(\\{.*)?")) {
                throw new SocketException("The answer was cut short after " + body.length + " bytes");
            }
            return json;
        }

        /** The body, or a missing node if it is not JSON. */
        JsonNode json() {
            try {
                return JsonUtil.mapper().readTree(body);
            } catch (IOException notJson) {
                return MissingNode.getInstance();
            }
        }
    }

    Answer send(HTTPRequest request) throws IOException {
        HttpUriRequestBase message = new HttpUriRequestBase(request.method().name(), request.requestUri());
        request.headers().entries().forEach(header -> message.addHeader(header.name(), header.value()));
        String body = request.encodedBody();
        if (body != null) {
            message.setEntity(new ByteArrayEntity(body.getBytes(StandardCharsets.UTF_8), null));
        }
        return connections.execute(message, response -> {
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            Arrays.stream(response.getHeaders()).forEach(header -> headers.put(header.getName(), header.getValue()));
            byte[] bytes = response.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(response.getEntity());
            return new Answer(response.getCode(), headers, bytes);
        });
    }

    RemoteFailure failure(Answer answer) {
        return RemoteFailure.ofStatus(
                answer.status(), detail(answer), answer.headers().get("Retry-After"));
    }

    /** The message of an error in Iceberg's form, OAuth2's or AWS's. Other bodies, such as a proxy's page, are left out. */
    String detail(Answer answer) {
        JsonNode json = answer.json();
        String text = Stream.of(
                        json.at("/error/message"),
                        json.path("error"),
                        json.path("error_description"),
                        json.path("message"))
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .collect(Collectors.joining(": "));
        if (answer.status() / 100 == 3) {
            text = "Redirects are not followed. Set the address that it leads to";
        }
        // Hidden before it is cut, or half a secret would stay.
        String hidden = retries.secrets().hide(text);
        return hidden.length() > LONGEST_DETAIL ? hidden.substring(0, LONGEST_DETAIL) + "…" : hidden;
    }
}
