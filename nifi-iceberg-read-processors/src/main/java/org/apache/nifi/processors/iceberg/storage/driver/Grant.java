package org.apache.nifi.processors.iceberg.storage.driver;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.io.StorageCredential;
import org.apache.nifi.processors.iceberg.auth.Secrets;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.jspecify.annotations.Nullable;

/** What a catalog says about one table's storage: settings, and credentials for prefixes. Its text form hides them. */
public record Grant(
        Map<String, String> properties,
        List<StorageCredential> credentials,
        @Nullable RequestSigner signer) {
    public static final Grant NONE = new Grant(Map.of(), List.of());

    private static final Pattern EXPIRY = Pattern.compile("token[-_]expires[-_]at|^expiration-time$");

    public Grant(Map<String, String> properties, List<StorageCredential> credentials) {
        this(properties, credentials, null);
    }

    public Grant signedBy(RequestSigner catalog) {
        return new Grant(properties, credentials, catalog);
    }

    /** The properties of the credential with the longest prefix that covers the location. */
    Map<String, String> credentialFor(String location) {
        return credentials.stream()
                .filter(credential -> location.startsWith(credential.prefix())
                        || withPlainScheme(location).startsWith(withPlainScheme(credential.prefix())))
                .max(Comparator.comparingInt(credential -> credential.prefix().length()))
                .map(StorageCredential::config)
                .orElse(Map.of());
    }

    /** One spelling for each place. OneLake vends for a URL, while its tables name their files with abfss. */
    private static String withPlainScheme(String location) {
        return location.replaceFirst("^s3[an]:", "s3:")
                .replaceFirst("^gcs:", "gs:")
                .replaceFirst("^(?:abfs|wasb)s?://([^/@]+)@([^/]+)", "https://$2/$1")
                .replaceFirst("^(https://[^/]+)\\.blob\\.", "$1.dfs.");
    }

    /** Adds credentials, in place of those for the same prefixes. */
    public Grant with(List<StorageCredential> newer) {
        Map<String, StorageCredential> byPrefix = new LinkedHashMap<>();
        Stream.concat(credentials.stream(), newer.stream()).forEach(one -> byPrefix.put(one.prefix(), one));
        return new Grant(properties, List.copyOf(byPrefix.values()), signer);
    }

    public Grant withoutSecrets() {
        Map<String, String> settings = new HashMap<>(properties);
        settings.keySet().removeIf(name -> Secrets.isSecret(name) || Aws.IDENTITY.contains(name));
        return new Grant(settings, List.of());
    }

    public boolean hasSecrets() {
        return !credentials.isEmpty() || properties.keySet().stream().anyMatch(Secrets::isSecret);
    }

    /** The table's properties, then each credential's. */
    public Stream<Map<String, String>> allProperties() {
        return Stream.concat(Stream.of(properties), credentials.stream().map(StorageCredential::config));
    }

    /** When the first of the credentials that are in use expires, if the catalog says. */
    public Optional<Instant> expiry() {
        return allProperties()
                .skip(credentials.isEmpty() ? 0 : 1)
                .flatMap(settings -> settings.entrySet().stream())
                .filter(setting -> EXPIRY.matcher(setting.getKey()).find()
                        && setting.getValue().matches("\\d{1,15}"))
                .map(setting -> Instant.ofEpochMilli(Long.parseLong(setting.getValue())))
                .min(Comparator.naturalOrder());
    }

    @Override
    public String toString() {
        return "Grant" + credentials.stream().map(StorageCredential::prefix).toList();
    }
}
