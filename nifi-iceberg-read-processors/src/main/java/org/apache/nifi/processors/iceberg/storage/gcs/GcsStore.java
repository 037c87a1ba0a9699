package org.apache.nifi.processors.iceberg.storage.gcs;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.iceberg.util.JsonUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.file.HttpFiles;
import org.apache.nifi.processors.iceberg.storage.file.RangeResponse;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.apache.nifi.processors.iceberg.storage.file.StoreTokens;

/** The two operations of Cloud Storage's JSON API that reading needs. Google's client would bring gRPC for the same two. */
final class GcsStore implements Store {
    private static final Pattern LOCATION = Pattern.compile("(?s)\\w+://([\\w.-]+)/?(.*)");
    private static final int LONGEST_ERROR = 500;

    private final CloseableHttpClient client;
    private final Map<String, String> properties;
    private final StoreTokens tokens;

    GcsStore(CloseableHttpClient client, Map<String, String> properties, StoreTokens tokens) {
        this.client = client;
        this.properties = properties;
        this.tokens = tokens;
    }

    @Override
    public Status status(String location) throws IOException {
        return open(location, 0, RangeResponse.SMALL_FILE_BYTES).status();
    }

    @Override
    public RangeResponse open(String location, long start, long end) throws IOException {
        Matcher parts = parse(location);
        HttpGet request = request(parts, "/" + HttpFiles.encode(parts.group(2)) + "?alt=media");
        request.setHeader("Range", RangeResponse.header(start, end));
        return HttpFiles.open(
                client,
                request,
                start,
                response -> response.getCode() == 404 ? Store.missing(location) : failure(response));
    }

    @Override
    public List<String> children(String folder) throws IOException {
        Matcher parts = parse(folder + "/");
        String prefix = parts.group(2);
        List<String> names = new ArrayList<>();
        String next = "";
        do {
            String query = "?delimiter=%2F&prefix=" + HttpFiles.encode(prefix)
                    + (next.isEmpty() ? "" : "&pageToken=" + HttpFiles.encode(next));
            JsonNode page = client.execute(request(parts, query), response -> {
                if (response.getCode() != 200) {
                    throw failure(response);
                }
                return JsonUtil.mapper().readTree(response.getEntity().getContent());
            });
            page.path("items").forEach(item -> names.add(item.path("name").asText()));
            page.path("prefixes").forEach(child -> names.add(child.asText()));
            next = page.path("nextPageToken").asText();
        } while (!next.isEmpty());
        return names.stream()
                .map(name -> name.substring(prefix.length()).replace("/", ""))
                .toList();
    }

    @Override
    public boolean signInAgain() {
        return tokens.renew();
    }

    private HttpGet request(Matcher parts, String rest) {
        URI host = StorageProperties.endpoint(
                StorageProperties.GCS_ENDPOINT,
                properties.getOrDefault(StorageProperties.GCS_ENDPOINT, "https://storage.googleapis.com"));
        String payer = properties.get(StorageProperties.GCS_USER_PROJECT);
        HttpGet request = HttpFiles.get(URI.create(host + "/storage/v1/b/" + parts.group(1) + "/o" + rest
                + (payer == null ? "" : "&userProject=" + HttpFiles.encode(payer))));
        if (!Boolean.parseBoolean(properties.get(StorageProperties.GCS_ANONYMOUS))) {
            request.setHeader(
                    "Authorization",
                    Optional.ofNullable(properties.get(StorageProperties.GCS_TOKEN))
                            .map(token -> "Bearer " + token.strip())
                            .or(tokens::authorization)
                            .orElseThrow(() -> IcebergReadException.configuration(
                                    "There are no credentials for the GCS bucket %s. Set Google Credentials on the catalog service, or let the catalog vend them"
                                            .formatted(parts.group(1)))));
        }
        return request;
    }

    private static RemoteFailure failure(ClassicHttpResponse response) throws IOException {
        HttpEntity body = response.getEntity();
        return HttpFiles.failure(
                response,
                body == null
                        ? ""
                        : StringUtils.normalizeSpace(
                                new String(body.getContent().readNBytes(LONGEST_ERROR), StandardCharsets.UTF_8)));
    }

    private static Matcher parse(String location) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw IcebergReadException.data(location + " names no GCS bucket");
        }
        return parts;
    }
}
