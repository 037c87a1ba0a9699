package org.apache.nifi.processors.iceberg.storage.driver;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Aws;

/**
 * Decides which source sets each storage property. From weakest to strongest: the service's credentials, the catalog,
 * the service's other settings, the processor.
 */
public final class StorageProperties {
    /** Followed by the account's name or host. */
    public static final String ADLS_SAS_TOKEN = "adls.sas-token.";

    /** Followed by the account's name or host. Despite Iceberg's name for it, it holds a URL. */
    public static final String ADLS_ENDPOINT = "adls.connection-string.";

    public static final String ADLS_TOKEN = "adls.token";
    public static final String ADLS_KEY = "adls.auth.shared-key.account.key";
    public static final String ADLS_KEY_ACCOUNT = "adls.auth.shared-key.account.name";
    public static final String GCS_TOKEN = "gcs.oauth2.token";
    public static final String GCS_ENDPOINT = "gcs.service.host";
    public static final String GCS_USER_PROJECT = "gcs.user-project";
    public static final String GCS_ANONYMOUS = "gcs.no-auth";

    private final Map<String, String> service;
    private final Map<String, String> overrides;

    public StorageProperties(Map<String, String> service, Map<String, String> overrides) {
        this.service = service;
        this.overrides = overrides;
    }

    /** The service's and the processor's, without anything from the catalog. */
    public Map<String, String> configured() {
        return RESTUtil.merge(service, overrides);
    }

    /** Whether the processor sets an endpoint of its own, to which the service's credentials must not go. */
    public boolean isRedirected(String family) {
        return overrides.keySet().stream()
                .filter(name -> name.equals(S3FileIOProperties.ENDPOINT)
                        || name.equals(GCS_ENDPOINT)
                        || name.startsWith(ADLS_ENDPOINT))
                .anyMatch(name -> name.startsWith(family) && !Objects.equals(overrides.get(name), service.get(name)));
    }

    /** @param family {@code "s3."}, {@code "adls."} or {@code "gcs."} */
    public Map<String, String> of(String family, String location, Grant grant) {
        Map<String, String> merged = new HashMap<>();
        boolean redirected = isRedirected(family);
        Map<String, String> own = only(service, StorageProperties::isCredential);
        if (!redirected) {
            lay(merged, own);
        }
        // Only the user may choose the ambient credentials of NiFi's host.
        // And unlike an AWS key, a token travels whole, so a vended one does not go to a processor's endpoint.
        Predicate<String> vendable = name -> !name.equals(Aws.CREDENTIALS) && !(redirected && isToken(name));
        lay(merged, only(grant.properties(), vendable));
        lay(merged, only(grant.credentialFor(location), vendable));
        lay(merged, only(service, name -> !isCredential(name)));
        lay(merged, overrides);
        boolean withheld =
                hasCredential(own, family) || grant.allProperties().anyMatch(vended -> hasCredential(vended, family));
        if (redirected && withheld && !hasCredential(merged, family)) {
            throw IcebergReadException.configuration(
                    "This processor sets a storage endpoint of its own, and the catalog"
                            + " service's credentials are not sent there. Set the endpoint on the service, or credentials on"
                            + " the processor");
        }
        return merged;
    }

    private static boolean hasCredential(Map<String, String> properties, String family) {
        return properties.keySet().stream()
                .anyMatch(name ->
                        "s3.".equals(family) ? Aws.IDENTITY.contains(name) : name.startsWith(family) && isToken(name));
    }

    private static boolean isCredential(String name) {
        return Aws.IDENTITY.contains(name) || Secrets.isSecret(name);
    }

    private static boolean isToken(String name) {
        return name.startsWith(ADLS_SAS_TOKEN)
                || Set.of(ADLS_TOKEN, ADLS_KEY, GCS_TOKEN).contains(name);
    }

    private static void lay(Map<String, String> merged, Map<String, String> layer) {
        if (hasCredential(layer, "s3.")) {
            merged.keySet().removeAll(Aws.IDENTITY);
        }
        // One account may be filed under its name in one layer and under its host in another.
        if (hasCredential(layer, "adls.")) {
            Set<String> accounts = layer.keySet().stream()
                    .map(StorageProperties::byAccountName)
                    .collect(Collectors.toSet());
            merged.keySet().removeIf(name -> isToken(name) && accounts.contains(byAccountName(name)));
        }
        merged.putAll(layer);
    }

    private static String byAccountName(String name) {
        return name.replaceFirst("^(adls\\.sas-token\\.[^.]+)\\..*", "$1");
    }

    private static Map<String, String> only(Map<String, String> properties, Predicate<String> names) {
        return PropertyUtil.filterProperties(properties, names);
    }

    public static URI endpoint(String property, String text) {
        String address = text.strip().replaceFirst("/+$", "");
        if (!address.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
            throw IcebergReadException.configuration(
                    "The catalog property " + property + " must be a URL that starts with http:// or https://");
        }
        return URI.create(address);
    }
}
