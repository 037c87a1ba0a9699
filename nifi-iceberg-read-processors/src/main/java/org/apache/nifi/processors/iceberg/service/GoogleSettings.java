package org.apache.nifi.processors.iceberg.service;

import java.util.List;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processors.iceberg.remote.identity.GoogleIdentity;
import org.jspecify.annotations.Nullable;

/** The properties for Google Cloud Storage and BigLake. */
final class GoogleSettings {
    private static final String SERVICE_ACCOUNT = "service-account";
    private static final String DEFAULT = "application-default";

    static final PropertyDescriptor CREDENTIALS = Descriptors.named("google-credentials", "Google Credentials")
            .description(
                    "The credentials for GCS, and for BigLake. A token that a catalog vends for a table comes before these.")
            .allowableValues(
                    new AllowableValue(
                            Descriptors.NONE, "None", "The tables are not in GCS, or the catalog vends the tokens."),
                    new AllowableValue(SERVICE_ACCOUNT, "Service Account", "The key of a service account."),
                    new AllowableValue(
                            DEFAULT,
                            "Application Default",
                            "Whatever Google's library finds on each NiFi node: a credentials file, or the machine's service account."))
            .defaultValue(Descriptors.NONE)
            .required(true)
            .build();

    private static final PropertyDescriptor KEY = Descriptors.secret(
                    "google-service-account-key", "Google Service Account Key")
            .description("The content of the key's JSON file.")
            .dependsOn(CREDENTIALS, SERVICE_ACCOUNT)
            .required(true)
            .build();

    static final List<PropertyDescriptor> ALL = List.of(CREDENTIALS, KEY);

    private GoogleSettings() {}

    static @Nullable GoogleIdentity identity(PropertyContext context) {
        return switch (Descriptors.required(context, CREDENTIALS)) {
            case SERVICE_ACCOUNT -> new GoogleIdentity(Descriptors.required(context, KEY));
            case DEFAULT -> new GoogleIdentity(null);
            default -> null;
        };
    }
}
