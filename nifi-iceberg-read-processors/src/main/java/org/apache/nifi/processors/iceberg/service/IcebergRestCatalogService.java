package org.apache.nifi.processors.iceberg.service;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.oauth2.OAuth2AccessTokenProvider;
import org.apache.nifi.processors.iceberg.catalog.rest.RestAuthentication;
import org.apache.nifi.processors.iceberg.catalog.rest.RestSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

@Tags({"iceberg", "catalog", "rest", "oauth2", "sigv4", "s3", "adls"})
@CapabilityDescription("Finds Iceberg tables in a catalog that speaks Iceberg's REST protocol. Tokens, and the storage "
        + "credentials that the catalog vends, are renewed in the middle of a read.")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.READ_FILESYSTEM,
                        explanation = AbstractCatalogService.READS_FILES))
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = AbstractCatalogService.DYNAMIC_NAME,
        value = AbstractCatalogService.DYNAMIC_VALUE,
        description = AbstractCatalogService.DYNAMIC_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
public class IcebergRestCatalogService extends StorageCatalogService {
    private static final String NONE = "none";
    private static final String BEARER = "bearer-token";
    private static final String CLIENT = "client-credentials";
    private static final String PROVIDER = "token-provider";
    private static final String SIGV4 = "sigv4";
    private static final String AZURE = "azure";
    private static final String GOOGLE = "google";

    static final PropertyDescriptor CATALOG_URI = Descriptors.url("catalog-uri", "Catalog URI")
            .description("The catalog's base URL, such as https://catalog.example.com/api/catalog.")
            .required(true)
            .build();
    static final PropertyDescriptor WAREHOUSE = Descriptors.text("warehouse-location", "Warehouse")
            .description("The name or location of the warehouse, for a server that has several.")
            .build();
    static final PropertyDescriptor AUTHENTICATION = Descriptors.named("authentication", "Authentication")
            .description("How to sign in to the catalog.")
            .allowableValues(
                    new AllowableValue(NONE, "None", "Requests carry no credentials."),
                    new AllowableValue(BEARER, "Bearer Token", "A fixed token, such as a personal access token."),
                    new AllowableValue(
                            CLIENT, "OAuth2 Client Credentials", "Tokens are fetched with a client's ID and secret."),
                    new AllowableValue(
                            PROVIDER, "OAuth2 Token Provider", "Tokens come from another controller service."),
                    new AllowableValue(SIGV4, "AWS SigV4", "Requests are signed with AWS Credentials, for AWS Region."),
                    new AllowableValue(
                            AZURE,
                            "Azure",
                            "Requests carry the storage tokens of Azure Credentials, as OneLake wants."),
                    new AllowableValue(
                            GOOGLE, "Google", "Requests carry the tokens of Google Credentials, as BigLake wants."))
            .defaultValue(NONE)
            .required(true)
            .build();
    static final PropertyDescriptor BEARER_TOKEN = Descriptors.secret(BEARER, "Bearer Token")
            .description("The token, without the word Bearer. It is not renewed.")
            .dependsOn(AUTHENTICATION, BEARER)
            .required(true)
            .build();
    static final PropertyDescriptor TOKEN_ENDPOINT = Descriptors.url("token-endpoint", "Token Endpoint")
            .description("The URL that issues tokens. Without it, the catalog's own /v1/oauth/tokens is asked.")
            .dependsOn(AUTHENTICATION, CLIENT)
            .build();
    static final PropertyDescriptor CLIENT_ID = Descriptors.text("client-id", "Client ID")
            .description("The OAuth2 client's ID. Snowflake Horizon has none.")
            .dependsOn(AUTHENTICATION, CLIENT)
            .build();
    static final PropertyDescriptor CLIENT_SECRET = Descriptors.secret("client-secret", "Client Secret")
            .description("The OAuth2 client's secret. It is sent in the body of the token request.")
            .dependsOn(AUTHENTICATION, CLIENT)
            .required(true)
            .build();
    static final PropertyDescriptor SCOPES = Descriptors.text("scopes", "Scopes")
            .description("The scopes to ask for, separated by spaces, such as catalog or PRINCIPAL_ROLE:ALL.")
            .dependsOn(AUTHENTICATION, CLIENT)
            .build();
    static final PropertyDescriptor AUDIENCE = Descriptors.text("audience", "Audience")
            .description("The audience to ask for, if the token endpoint wants one.")
            .dependsOn(AUTHENTICATION, CLIENT)
            .build();
    static final PropertyDescriptor TOKEN_PROVIDER = Descriptors.named(PROVIDER, "OAuth2 Access Token Provider")
            .description("The service that is asked for a token before each request to the catalog.")
            .identifiesControllerService(OAuth2AccessTokenProvider.class)
            .dependsOn(AUTHENTICATION, PROVIDER)
            .required(true)
            .build();
    static final PropertyDescriptor SIGNING_NAME = Descriptors.text("signing-name", "Signing Name")
            .description("The AWS service that the requests are signed for: glue, s3tables or execute-api.")
            .dependsOn(AUTHENTICATION, SIGV4)
            .defaultValue("glue")
            .required(true)
            .build();
    static final PropertyDescriptor ACCESS_DELEGATION = Descriptors.named("access-delegation", "Access Delegation")
            .description("Whether to ask the catalog for the credentials of each table's storage.")
            .allowableValues(
                    new AllowableValue(
                            "vended-credentials",
                            "Vended Credentials",
                            "Ask for them. If none come for a table in S3 and the service has none, ask for remote signing."),
                    new AllowableValue(
                            "remote-signing", "Remote Signing", "Ask the catalog to sign each request to S3."),
                    new AllowableValue(NONE, "None", "Use only the credentials of this service or the processor."))
            .defaultValue("vended-credentials")
            .required(true)
            .build();
    static final PropertyDescriptor SCAN_PLANNING = Descriptors.named("scan-planning", "Scan Planning")
            .description("Who works out which files a read needs. What the catalog asks for a table comes before this.")
            .allowableValues(
                    new AllowableValue("client", "Client", "NiFi reads the table's manifests."),
                    new AllowableValue("server", "Server", "The catalog plans each read of a whole snapshot."))
            .defaultValue("client")
            .required(true)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = withStorage(
            CATALOG_URI,
            WAREHOUSE,
            AUTHENTICATION,
            BEARER_TOKEN,
            TOKEN_ENDPOINT,
            CLIENT_ID,
            CLIENT_SECRET,
            SCOPES,
            AUDIENCE,
            TOKEN_PROVIDER,
            SIGNING_NAME,
            ACCESS_DELEGATION,
            SCAN_PLANNING,
            NetworkProperties.CATALOG.sslContext(),
            NetworkProperties.CATALOG.proxy(),
            VERIFICATION_TABLE);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "REST";
    }

    @Override
    Collection<ValidationResult> validateOwn(ValidationContext context) {
        return switch (Descriptors.required(context, AUTHENTICATION)) {
            case SIGV4 -> AwsSettings.validateForCatalog(context, "SigV4");
            case AZURE -> needing(context, AzureSettings.CREDENTIALS);
            case GOOGLE -> needing(context, GoogleSettings.CREDENTIALS);
            default -> List.of();
        };
    }

    private static List<ValidationResult> needing(ValidationContext context, PropertyDescriptor credentials) {
        return Descriptors.required(context, credentials).equals(NONE)
                ? List.of(Descriptors.invalid(credentials, "the chosen Authentication needs them"))
                : List.of();
    }

    @Override
    CatalogSource source(PropertyContext context) {
        return new RestSource(
                Descriptors.required(context, CATALOG_URI),
                Descriptors.optional(context, WAREHOUSE).orElse(null),
                authentication(context),
                NetworkProperties.CATALOG.read(context));
    }

    @Override
    Map<String, String> catalogProperties(PropertyContext context) {
        Map<String, String> properties = new HashMap<>();
        properties.put("header.X-Iceberg-Access-Delegation", Descriptors.required(context, ACCESS_DELEGATION));
        // Iceberg warns on each load of a table whose server disagrees with a mode that the client has named.
        Descriptors.optional(context, SCAN_PLANNING)
                .filter(mode -> !mode.equals(SCAN_PLANNING.getDefaultValue()))
                .ifPresent(mode -> properties.put(RESTCatalogProperties.SCAN_PLANNING_MODE, mode));
        return properties;
    }

    private static RestAuthentication authentication(PropertyContext context) {
        return switch (Descriptors.required(context, AUTHENTICATION)) {
            case BEARER -> new RestAuthentication.BearerToken(Descriptors.required(context, BEARER_TOKEN));
            case CLIENT ->
                new RestAuthentication.ClientCredentials(
                        Descriptors.optional(context, TOKEN_ENDPOINT).orElse(null),
                        Descriptors.optional(context, CLIENT_ID).orElse(null),
                        Descriptors.required(context, CLIENT_SECRET),
                        Descriptors.optional(context, SCOPES).orElse(null),
                        Descriptors.optional(context, AUDIENCE).orElse(null));
            case PROVIDER ->
                new RestAuthentication.TokenProvider(
                        context.getProperty(TOKEN_PROVIDER).asControllerService(OAuth2AccessTokenProvider.class));
            case SIGV4 -> new RestAuthentication.SigV4(Descriptors.required(context, SIGNING_NAME));
            case AZURE -> new RestAuthentication.Azure();
            case GOOGLE -> new RestAuthentication.Google();
            default -> new RestAuthentication.None();
        };
    }
}
