package org.apache.nifi.processors.iceberg.storage.adls;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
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
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.RemoteFailure;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.apache.nifi.processors.iceberg.storage.file.HttpFiles;
import org.apache.nifi.processors.iceberg.storage.file.RangeResponse;
import org.apache.nifi.processors.iceberg.storage.file.Store;
import org.apache.nifi.processors.iceberg.storage.file.StoreTokens;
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
            Pattern.compile("[\\w-]+\\.(dfs|blob)\\.core\\.(windows\\.net|usgovcloudapi\\.net|chinacloudapi\\.cn)"
                    + "|[\\w.-]+\\.(dfs|blob|onelake)\\.fabric\\.microsoft\\.com");
    private static final String API_VERSION = "2021-08-06";

    private final CloseableHttpClient client;
    private final Map<String, String> properties;
    private final StoreTokens tokens;

    AdlsStore(CloseableHttpClient client, Map<String, String> properties, StoreTokens tokens) {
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
        String path = "/" + HttpFiles.encode(parts.group(4)).replace("%2F", "/");
        return HttpFiles.open(
                client,
                request(parts, path, List.of(), RangeResponse.header(start, end)),
                start,
                response -> errorCode(response).matches("(Blob|Path)NotFound")
                        ? Store.missing(location)
                        : failure(response));
    }

    @Override
    public boolean signInAgain() {
        return tokens.renew();
    }

    @Override
    public List<String> children(String folder) throws IOException {
        Matcher parts = parse(folder + "/");
        String prefix = parts.group(4);
        List<String> names = new ArrayList<>();
        String marker = "";
        do {
            List<String> query = new ArrayList<>(List.of("restype=container", "comp=list", "delimiter=%2F"));
            query.add("prefix=" + HttpFiles.encode(prefix));
            if (!marker.isEmpty()) {
                query.add("marker=" + HttpFiles.encode(marker));
            }
            Document page = client.execute(request(parts, "", query, null), AdlsStore::listing);
            texts(page, "Name")
                    .forEach(name -> names.add(name.substring(prefix.length()).replace("/", "")));
            marker = String.join("", texts(page, "NextMarker"));
        } while (!marker.isEmpty());
        return names;
    }

    private HttpGet request(Matcher parts, String path, List<String> query, @Nullable String range) {
        String host = parts.group(2);
        String endpoint = setting(StorageProperties.ADLS_ENDPOINT, parts);
        // A token is filed under the account's name, and the rest of the host is whatever a table or a split says.
        boolean trusted = endpoint != null || AZURE_HOST.matcher(host).matches();
        String signature = trusted
                ? setting(StorageProperties.ADLS_SAS_TOKEN, parts)
                : properties.get(StorageProperties.ADLS_SAS_TOKEN + host);
        List<String> parameters = new ArrayList<>(query);
        if (signature != null) {
            parameters.add(signature.strip().replaceFirst("^\\?", ""));
        } else if (!trusted) {
            throw noCredentials(host);
        }
        String base = endpoint == null
                ? "https://" + host.replace(".dfs.", ".blob.")
                : StorageProperties.endpoint(StorageProperties.ADLS_ENDPOINT + parts.group(3), endpoint)
                        .toString();
        URI uri = uri(base + "/" + parts.group(1) + path, parameters);
        HttpGet request = HttpFiles.get(uri);
        request.setHeader("x-ms-version", API_VERSION);
        if (range != null) {
            request.setHeader("Range", range);
        }
        if (signature == null) {
            authorize(request, uri, parts.group(3), host);
        }
        return request;
    }

    private void authorize(HttpGet request, URI uri, String account, String host) {
        String token = properties.get(StorageProperties.ADLS_TOKEN);
        String key = properties.get(StorageProperties.ADLS_KEY);
        if (token != null) {
            request.setHeader("Authorization", "Bearer " + token);
        } else if (key != null && account.equals(properties.get(StorageProperties.ADLS_KEY_ACCOUNT))) {
            SharedKey.sign(request, uri, account, key);
        } else {
            request.setHeader("Authorization", tokens.authorization().orElseThrow(() -> noCredentials(host)));
        }
    }

    private static IcebergReadException noCredentials(String host) {
        return IcebergReadException.configuration(
                "There are no credentials for the ADLS account " + host
                        + ". Set Azure Credentials on the catalog service, or ADLS Account with a SAS token or a key, or let the catalog vend them");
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
        return HttpFiles.failure(response, errorCode(response));
    }

    private static String errorCode(ClassicHttpResponse response) {
        return Objects.requireNonNullElse(HttpFiles.header(response, "x-ms-error-code"), "");
    }

    private static Matcher parse(String location) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw IcebergReadException.data(location + " is not of the form abfss://container@account.host/path");
        }
        return parts;
    }
}
