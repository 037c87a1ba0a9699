package org.apache.nifi.processors.iceberg.catalog.rest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.nifi.processors.iceberg.catalog.source.MetadataReader;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.Retries;
import org.apache.nifi.processors.iceberg.work.SharedThreads;

/** Sends one request to a catalog or a token endpoint, and reads the whole answer. */
record RestTransport(CloseableHttpClient connections, Retries retries) {
    private static final int LONGEST_DETAIL = 500;
    private static final int LONGEST_ERROR = 256 << 10;
    private static final long CHECK_MILLIS = 200;
    private static final MetadataReader.Document NO_JSON =
            new MetadataReader.Document(MissingNode.getInstance(), List.of(), 0);

    /**
     * @param headers their names are the same in any letter case
     * @param start the first bytes of the body
     * @param document has a missing node if the body is no JSON object
     */
    record Answer(int status, Map<String, String> headers, String start, MetadataReader.Document document) {
        boolean isSuccess() {
            return status / 100 == 2;
        }

        /** Like {@link #json}, where JSON is due. A body without a length can be cut short and look complete. */
        JsonNode wholeJson() throws IOException {
            if (json().isMissingNode() && start.matches("(?s)\\s*(\\{.*)?")) {
                throw new SocketException("The answer was cut short");
            }
            return json();
        }

        JsonNode json() {
            return document.json();
        }
    }

    Answer send(HTTPRequest request) throws IOException {
        HttpUriRequestBase message = new HttpUriRequestBase(request.method().name(), request.requestUri());
        request.headers().entries().forEach(header -> message.addHeader(header.name(), header.value()));
        String body = request.encodedBody();
        if (body != null) {
            message.setEntity(new ByteArrayEntity(body.getBytes(StandardCharsets.UTF_8), null));
        }
        // The socket's own timeout begins again with each byte.
        long started = System.nanoTime();
        AtomicLong received = new AtomicLong();
        Future<?> deadline = SharedThreads.TIMER.scheduleWithFixedDelay(
                () -> {
                    if (retries.isTooSlow(System.nanoTime() - started, received.get())) {
                        message.cancel();
                    }
                },
                CHECK_MILLIS,
                CHECK_MILLIS,
                TimeUnit.MILLISECONDS);
        try (ClassicHttpResponse response = connections.executeOpen(null, message, null)) {
            return read(response, message, received);
        } catch (IOException failure) {
            throw retries.isTooSlow(System.nanoTime() - started, received.get())
                    ? new SocketTimeoutException("Read timed out after " + received + " bytes")
                    : failure;
        } finally {
            deadline.cancel(false);
        }
    }

    private static Answer read(ClassicHttpResponse response, HttpUriRequestBase message, AtomicLong received)
            throws IOException {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Arrays.stream(response.getHeaders()).forEach(header -> headers.put(header.getName(), header.getValue()));
        boolean ended = false;
        try {
            InputStream body = new BufferedInputStream(
                    new ProxyInputStream(
                            response.getEntity() == null
                                    ? InputStream.nullInputStream()
                                    : response.getEntity().getContent()) {
                        @Override
                        protected void afterRead(int count) {
                            received.addAndGet(Math.max(0, count));
                        }
                    });
            body.mark(LONGEST_DETAIL);
            String start = new String(body.readNBytes(LONGEST_DETAIL), StandardCharsets.UTF_8);
            body.reset();
            MetadataReader.Document document;
            try {
                document = MetadataReader.read(
                        response.getCode() / 100 == 2
                                ? body
                                : new ByteArrayInputStream(body.readNBytes(LONGEST_ERROR)));
            } catch (JsonProcessingException | CharConversionException notJson) {
                document = NO_JSON;
            }
            ended = body.readNBytes(LONGEST_DETAIL).length < LONGEST_DETAIL;
            return new Answer(response.getCode(), headers, start, document);
        } finally {
            // Closing the response would read it to its end, which it may not have.
            if (!ended) {
                message.cancel();
            }
        }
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
