package org.apache.nifi.processors.iceberg.storage.file;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.jspecify.annotations.Nullable;

/** What the stores that speak plain HTTP have in common. */
public final class HttpFiles {
    private HttpFiles() {}

    @FunctionalInterface
    public interface Refusal {
        RuntimeException of(ClassicHttpResponse response) throws IOException;
    }

    public static HttpGet get(URI uri) {
        HttpGet request = new HttpGet(uri);
        request.setConfig(RequestConfig.custom()
                .setContentCompressionEnabled(false)
                .setProtocolUpgradeEnabled(false)
                .build());
        return request;
    }

    /** @param request has a Range header that begins at the start */
    public static RangeResponse open(CloseableHttpClient client, HttpGet request, long start, Refusal refusal)
            throws IOException {
        ClassicHttpResponse response = client.executeOpen(null, request, null);
        HttpEntity body = response.getEntity();
        if (response.getCode() / 100 == 2 && body != null) {
            String range = header(response, "Content-Range");
            return RangeResponse.of(start, range, body.getContentLength(), body.getContent(), request::cancel);
        }
        try (response) {
            if (response.getCode() == RangeResponse.PAST_THE_END) {
                return RangeResponse.empty();
            }
            throw refusal.of(response);
        }
    }

    public static RemoteFailure failure(ClassicHttpResponse response, String detail) {
        RemoteFailure failure = RemoteFailure.ofStatus(response.getCode(), detail, header(response, "Retry-After"));
        // An expired signature gets the same status as a missing permission.
        return response.getCode() == 403 ? failure.with(RemoteFailure.Reaction.SIGN_IN_AGAIN) : failure;
    }

    public static @Nullable String header(ClassicHttpResponse response, String name) {
        Header header = response.getFirstHeader(name);
        return header == null ? null : header.getValue();
    }

    public static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
