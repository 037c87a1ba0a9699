package org.apache.nifi.processors.iceberg.storage.adls;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure.Reaction;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.file.RangeResponse;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * Azure Data Lake Storage, through the two Blob operations that reading needs. Azure's SDK would bring Reactor and its
 * static thread pools for the same two requests.
 */
final class AdlsStore implements Store {
    private static final Pattern LOCATION = Pattern.compile("(?s)\\w+://([\\w$-]+)@(([\\w-]+)[\\w.-]*)/?(.*)");
    private static final Pattern AZURE_HOST =
            Pattern.compile("[\\w-]+\\.(dfs|blob)\\.core\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)");
    private static final String API_VERSION = "2021-08-06";

    private final CloseableHttpClient client;
    private final Map<String, String> properties;

    AdlsStore(CloseableHttpClient client, Map<String, String> properties) {
        this.client = client;
        this.properties = properties;
    }

    @Override
    public Status status(String location) throws IOException {
        return open(location, 0, RangeResponse.SMALL_FILE_BYTES).status();
    }

    @Override
    public RangeResponse open(String location, long start, long end) throws IOException {
        Matcher parts = parse(location);
        HttpGet request = request(parts, "/" + encode(parts.group(4)).replace("%2F", "/"), List.of());
        request.setHeader("Range", RangeResponse.header(start, end));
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
            throw "BlobNotFound".equals(header(response, "x-ms-error-code"))
                    ? Store.missing(location)
                    : failure(response);
        }
    }

    @Override
    public List<String> children(String folder) throws IOException {
        Matcher parts = parse(folder + "/");
        String prefix = parts.group(4);
        List<String> names = new ArrayList<>();
        String marker = "";
        do {
            List<String> query = new ArrayList<>(List.of("restype=container", "comp=list", "delimiter=%2F"));
            query.add("prefix=" + encode(prefix));
            if (!marker.isEmpty()) {
                query.add("marker=" + encode(marker));
            }
            Document page = client.execute(request(parts, "", query), AdlsStore::listing);
            texts(page, "Name")
                    .forEach(name -> names.add(name.substring(prefix.length()).replace("/", "")));
            marker = String.join("", texts(page, "NextMarker"));
        } while (!marker.isEmpty());
        return names;
    }

    private HttpGet request(Matcher parts, String path, List<String> query) {
        String host = parts.group(2);
        String endpoint = setting(StorageProperties.ADLS_ENDPOINT, parts);
        // A token is filed under the account's name, and the rest of the host is whatever a table or a split says.
        boolean trusted = endpoint != null || AZURE_HOST.matcher(host).matches();
        String signature = trusted
                ? setting(StorageProperties.ADLS_SAS_TOKEN, parts)
                : properties.get(StorageProperties.ADLS_SAS_TOKEN + host);
        String token = trusted ? properties.get(StorageProperties.ADLS_TOKEN) : null;
        if (signature == null && token == null) {
            throw IcebergReadException.configuration("There are no credentials for the ADLS account " + host
                    + ". Set ADLS Account and ADLS SAS Token on the catalog service, or let the catalog vend them");
        }
        List<String> parameters = new ArrayList<>(query);
        if (signature != null) {
            parameters.add(signature.strip().replaceFirst("^\\?", ""));
        }
        String base = endpoint == null
                ? "https://" + host.replace(".dfs.", ".blob.")
                : StorageProperties.endpoint(StorageProperties.ADLS_ENDPOINT + parts.group(3), endpoint)
                        .toString();
        HttpGet request = new HttpGet(uri(base + "/" + parts.group(1) + path, parameters));
        request.setConfig(RequestConfig.custom()
                .setContentCompressionEnabled(false)
                .setProtocolUpgradeEnabled(false)
                .build());
        request.setHeader("x-ms-version", API_VERSION);
        if (signature == null) {
            request.setHeader("Authorization", "Bearer " + token);
        }
        return request;
    }

    private static URI uri(String address, List<String> parameters) {
        try {
            return new URI(parameters.isEmpty() ? address : address + "?" + String.join("&", parameters));
        } catch (URISyntaxException quotesTheToken) {
            throw IcebergReadException.configuration("The ADLS SAS token is not a URL query string");
        }
    }

    private @Nullable String setting(String prefix, Matcher parts) {
        return properties.getOrDefault(prefix + parts.group(2), properties.get(prefix + parts.group(3)));
    }

    private static Document listing(ClassicHttpResponse response) throws IOException {
        if (response.getCode() != 200) {
            throw failure(response);
        }
        try {
            DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultInstance();
            parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            return parsers.newDocumentBuilder().parse(response.getEntity().getContent());
        } catch (ParserConfigurationException | SAXException failure) {
            throw new IOException("The listing is not XML", failure);
        }
    }

    private static List<String> texts(Document document, String element) {
        NodeList nodes = document.getElementsByTagName(element);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(index -> nodes.item(index).getTextContent())
                .toList();
    }

    private static RemoteFailure failure(ClassicHttpResponse response) {
        String code = Objects.requireNonNullElse(header(response, "x-ms-error-code"), "");
        RemoteFailure failure = RemoteFailure.ofStatus(response.getCode(), code, header(response, "Retry-After"));
        // An expired signature gets the same status as a missing permission.
        return response.getCode() == 403 ? failure.with(Reaction.SIGN_IN_AGAIN) : failure;
    }

    private static @Nullable String header(ClassicHttpResponse response, String name) {
        Header header = response.getFirstHeader(name);
        return header == null ? null : header.getValue();
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private static Matcher parse(String location) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw IcebergReadException.data(location + " is not of the form abfss://container@account.host/path");
        }
        return parts;
    }
}
