package org.apache.nifi.processors.iceberg.service;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.processors.iceberg.remote.identity.AzureIdentity;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;
import org.jspecify.annotations.Nullable;

/** The properties for ADLS and OneLake. */
final class AzureSettings {
    private static final String PRINCIPAL = "service-principal";
    private static final String MANAGED = "managed-identity";
    private static final String WORKLOAD = "workload-identity";
    private static final String PROVIDER = "token-provider";

    static final PropertyDescriptor CREDENTIALS = Descriptors.named("azure-credentials", "Azure Credentials")
            .description(
                    "The Entra ID identity for ADLS and OneLake. Vended credentials, a SAS token and an account key come before it.")
            .allowableValues(
                    new AllowableValue(Descriptors.NONE, "None", "Entra ID is not used."),
                    new AllowableValue(PRINCIPAL, "Service Principal", "An application's ID and secret."),
                    new AllowableValue(MANAGED, "Managed Identity", "The identity of each NiFi node's machine."),
                    new AllowableValue(
                            WORKLOAD, "Workload Identity", "A federated token in a file, as Kubernetes provides it."),
                    new AllowableValue(
                            PROVIDER, "OAuth2 Token Provider", "Tokens come from another controller service."))
            .defaultValue(Descriptors.NONE)
            .required(true)
            .build();

    private static final PropertyDescriptor TENANT = Descriptors.text("azure-tenant-id", "Azure Tenant ID")
            .description("The directory's ID. On AKS, ${AZURE_TENANT_ID}.")
            .dependsOn(CREDENTIALS, PRINCIPAL, WORKLOAD)
            .required(true)
            .build();

    private static final PropertyDescriptor CLIENT_ID = Descriptors.text("azure-client-id", "Azure Client ID")
            .description("The application's ID. On AKS, ${AZURE_CLIENT_ID}.")
            .dependsOn(CREDENTIALS, PRINCIPAL, WORKLOAD)
            .required(true)
            .build();

    private static final PropertyDescriptor SECRET = Descriptors.secret("azure-client-secret", "Azure Client Secret")
            .description("The value of the application's secret.")
            .dependsOn(CREDENTIALS, PRINCIPAL)
            .required(true)
            .build();

    private static final PropertyDescriptor TOKEN_FILE = Descriptors.text(
                    "azure-federated-token-file", "Azure Federated Token File")
            .description("The file that holds the federated token. On AKS, ${AZURE_FEDERATED_TOKEN_FILE}.")
            .dependsOn(CREDENTIALS, WORKLOAD)
            .required(true)
            .build();

    private static final PropertyDescriptor AUTHORITY = Descriptors.url("azure-authority-host", "Azure Authority Host")
            .description("The URL of Entra ID, which differs in the national clouds.")
            .dependsOn(CREDENTIALS, PRINCIPAL, WORKLOAD)
            .defaultValue("https://login.microsoftonline.com")
            .required(true)
            .build();

    private static final PropertyDescriptor MANAGED_ID = Descriptors.text(
                    "azure-managed-identity-id", "Azure Managed Identity ID")
            .description("The client ID of a user-assigned identity. Without it, the system-assigned one is used.")
            .dependsOn(CREDENTIALS, MANAGED)
            .build();

    private static final PropertyDescriptor TOKEN_PROVIDER = Descriptors.named(
                    "azure-token-provider", "Azure Token Provider")
            .description("A service that gives tokens for the scope https://storage.azure.com/.default.")
            .identifiesControllerService(OAuth2AccessTokenProvider.class)
            .dependsOn(CREDENTIALS, PROVIDER)
            .required(true)
            .build();

    private static final PropertyDescriptor ACCOUNT = Descriptors.text("adls-account", "ADLS Account")
            .description("The name of the Azure storage account that a SAS token, a key or an endpoint is for.")
            .build();

    private static final PropertyDescriptor SAS_TOKEN = Descriptors.secret("adls-sas-token", "ADLS SAS Token")
            .description(
                    "A shared access signature with the read permission, and for a Hadoop catalog the list permission.")
            .dependsOn(ACCOUNT)
            .build();

    private static final PropertyDescriptor KEY = Descriptors.secret("adls-account-key", "ADLS Account Key")
            .description("One of the account's access keys.")
            .dependsOn(ACCOUNT)
            .build();

    private static final PropertyDescriptor ENDPOINT = Descriptors.url("adls-endpoint", "ADLS Endpoint")
            .description("The URL of the account's Blob service, if it is not the one that the table's locations name.")
            .dependsOn(ACCOUNT)
            .build();

    static final List<PropertyDescriptor> ALL = List.of(
            CREDENTIALS,
            TENANT,
            CLIENT_ID,
            SECRET,
            TOKEN_FILE,
            AUTHORITY,
            MANAGED_ID,
            TOKEN_PROVIDER,
            ACCOUNT,
            SAS_TOKEN,
            KEY,
            ENDPOINT);

    private AzureSettings() {}

    static Map<String, String> catalogProperties(PropertyContext context) {
        Map<String, String> properties = new HashMap<>();
        Descriptors.optional(context, ACCOUNT).ifPresent(account -> {
            Descriptors.copy(context, SAS_TOKEN, properties, StorageProperties.ADLS_SAS_TOKEN + account);
            Descriptors.copy(context, ENDPOINT, properties, StorageProperties.ADLS_ENDPOINT + account);
            Descriptors.copy(context, KEY, properties, StorageProperties.ADLS_KEY);
            properties.put(StorageProperties.ADLS_KEY_ACCOUNT, account);
        });
        return properties;
    }

    static @Nullable AzureIdentity identity(PropertyContext context) {
        return switch (Descriptors.required(context, CREDENTIALS)) {
            case PRINCIPAL ->
                new AzureIdentity.ServicePrincipal(
                        authority(context),
                        Descriptors.required(context, CLIENT_ID),
                        Descriptors.required(context, SECRET));
            case WORKLOAD ->
                new AzureIdentity.Workload(
                        authority(context),
                        Descriptors.required(context, CLIENT_ID),
                        Path.of(Descriptors.required(context, TOKEN_FILE)));
            case MANAGED ->
                new AzureIdentity.Managed(
                        Descriptors.optional(context, MANAGED_ID).orElse(null));
            case PROVIDER ->
                new AzureIdentity.Provided(
                        context.getProperty(TOKEN_PROVIDER).asControllerService(OAuth2AccessTokenProvider.class));
            default -> null;
        };
    }

    private static String authority(PropertyContext context) {
        return StringUtils.stripEnd(Descriptors.required(context, AUTHORITY), "/") + "/"
                + Descriptors.required(context, TENANT) + "/";
    }
}
