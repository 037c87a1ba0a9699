package org.apache.nifi.processors.iceberg.catalog;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;

/** The names that a catalog property can have, so that a mistyped one is not taken and ignored. */
final class CatalogPropertyNames {
    /** These go on with an account, a bucket, a header or a setting of Hadoop's. */
    private static final List<String> PREFIXES = List.of(
            "header.",
            "hadoop.",
            StorageProperties.ADLS_SAS_TOKEN,
            StorageProperties.ADLS_ENDPOINT,
            "adls.sas-token-expires-at-ms.",
            S3FileIOProperties.ACCESS_POINTS_PREFIX);

    private static final List<String> OWN = List.of(
            Aws.CREDENTIALS,
            Network.CONNECT_TIMEOUT,
            Network.READ_TIMEOUT,
            "prefix",
            "s3.region",
            StorageProperties.ADLS_TOKEN,
            StorageProperties.ADLS_KEY,
            StorageProperties.ADLS_KEY_ACCOUNT,
            StorageProperties.GCS_TOKEN,
            StorageProperties.GCS_ENDPOINT,
            StorageProperties.GCS_USER_PROJECT,
            StorageProperties.GCS_ANONYMOUS,
            "gcs.project-id",
            "retry.max-retries",
            "retry.min-wait-ms",
            "retry.max-wait-ms");

    /** Iceberg's are all taken, since settings are pasted from other engines. Those that tune its writers change nothing. */
    private static final Set<String> NAMES = Stream.concat(
                    OWN.stream(),
                    Stream.of(
                                    CatalogProperties.class,
                                    RESTCatalogProperties.class,
                                    S3FileIOProperties.class,
                                    AwsClientProperties.class,
                                    HttpClientProperties.class)
                            .flatMap(CatalogPropertyNames::namesIn))
            .collect(Collectors.toCollection(TreeSet::new));

    private static final int MOST_TYPING_ERRORS = 3;

    private CatalogPropertyNames() {}

    private static Stream<String> namesIn(Class<?> constants) {
        return Arrays.stream(constants.getFields())
                .filter(field ->
                        field.getType() == String.class && !field.getName().contains("DEFAULT"))
                .map(CatalogPropertyNames::valueOf)
                .filter(name -> name.matches("[a-z0-9]+([.-][a-z0-9]+)+"));
    }

    private static String valueOf(Field constant) {
        try {
            return (String) constant.get(null);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** @param componentProperties the names of the component's own properties, one of which may have been meant */
    static Optional<String> refusal(String name, Collection<String> componentProperties) {
        if (NAMES.contains(name)
                || PREFIXES.stream().anyMatch(prefix -> name.startsWith(prefix) && !name.equals(prefix))) {
            return Optional.empty();
        }
        ToIntFunction<String> distance = known -> LevenshteinDistance.getDefaultInstance()
                .apply(known.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
        String advice = Stream.concat(componentProperties.stream(), NAMES.stream())
                .min(Comparator.comparingInt(distance))
                .filter(known -> distance.applyAsInt(known) <= MOST_TYPING_ERRORS)
                .map(" Did you mean '%s'?"::formatted)
                .orElse("");
        return Optional.of(
                "'%s' is neither a property of this component nor a catalog property, and would have no effect.%s"
                        .formatted(name, advice));
    }
}
