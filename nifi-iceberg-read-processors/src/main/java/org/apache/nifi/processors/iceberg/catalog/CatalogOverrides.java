package org.apache.nifi.processors.iceberg.catalog;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.remote.Aws;

/** The catalog properties that a processor may set for itself. */
public final class CatalogOverrides {
    private static final List<Rule> RULES = List.of(
            new Rule(
                    "uri|warehouse|type|catalog-name|(jdbc|glue|hive)\\..*|rest\\.client\\.(proxy|tls)\\..*"
                            + "|http-client\\.proxy.*",
                    "says where the catalog is or how it is reached, which only the catalog service's own properties can"),
            new Rule(
                    "token.*|credential|scope|audience|resource|oauth2.*|rest\\.(auth|sig).*"
                            + "|rest\\.(access-key-id|secret-access-key|session-token)|.*refresh-credentials-endpoint"
                            + "|(s3\\.)?signer\\..*|client\\.assume-role\\..*",
                    "is about signing in, which only the catalog service's own properties set"),
            new Rule(
                    "(?!io-impl$).*[-.]impl|client\\.factory|.*(credentials?|token)-provider.*|encryption\\..*",
                    "names a class, which would be handed the catalog service's secrets"));
    private static final Rule SERVICE_ONLY = new Rule(
            "prefix|hadoop\\..*|header\\.(?!x-iceberg-access-delegation$).*",
            "could change where requests go or whom they are made as. Set it on the catalog service");
    private static final Set<String> FILE_IOS = Set.of(
            "org.apache.iceberg.io.ResolvingFileIO",
            "org.apache.iceberg.hadoop.HadoopFileIO",
            "org.apache.iceberg.aws.s3.S3FileIO",
            "org.apache.iceberg.gcp.gcs.GCSFileIO",
            "org.apache.iceberg.azure.adlsv2.ADLSFileIO");

    private record Rule(String names, String reason) {
        Optional<String> refusal(String property) {
            return property.strip().toLowerCase(Locale.ROOT).matches(names)
                    ? Optional.of("The catalog property '" + property + "' " + reason)
                    : Optional.empty();
        }
    }

    private CatalogOverrides() {}

    /** Why a processor may not set this property, in words for the user; empty if it may. */
    public static Optional<String> refusal(String property) {
        return SERVICE_ONLY.refusal(property).or(() -> refusalOnService(property));
    }

    /** Why this cannot be a dynamic property of a service; empty if it can. */
    public static Optional<String> refusalOnService(String property) {
        if (SERVICE_ONLY.refusal(property).isPresent()) {
            return Optional.empty();
        }
        return RULES.stream().flatMap(rule -> rule.refusal(property).stream()).findFirst();
    }

    /** Why a dynamic property would be ignored; empty if it would not. */
    public static Optional<String> unknown(String property, List<PropertyDescriptor> ownProperties) {
        return CatalogPropertyNames.refusal(
                property,
                ownProperties.stream()
                        .flatMap(own -> Stream.of(own.getName(), own.getDisplayName()))
                        .toList());
    }

    static void check(Map<String, String> overrides) {
        if (Aws.OF_SERVICE.equals(overrides.get(Aws.CREDENTIALS))) {
            throw IcebergReadException.configuration(
                    "The catalog property client.credentials must be default-chain or anonymous");
        }
        overrides.keySet().stream()
                .flatMap(name -> refusal(name).stream())
                .findFirst()
                .ifPresent(reason -> {
                    throw IcebergReadException.configuration(reason);
                });
    }

    /** A location's scheme picks the storage, so Iceberg's usual choices all mean the same here. */
    static void checkFileIO(Map<String, String> properties) {
        String name = properties.get(CatalogProperties.FILE_IO_IMPL);
        if (name != null && !FILE_IOS.contains(name.strip())) {
            throw IcebergReadException.configuration(
                    "The catalog property io-impl cannot be %s. Leave it out, or use one of %s"
                            .formatted(name, String.join(", ", new TreeSet<>(FILE_IOS))));
        }
    }
}
