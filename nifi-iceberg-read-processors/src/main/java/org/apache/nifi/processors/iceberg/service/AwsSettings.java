package org.apache.nifi.processors.iceberg.service;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.identity.AwsIdentity;
import org.jspecify.annotations.Nullable;

/** The properties for S3, and for the catalogs that AWS hosts. */
final class AwsSettings {
    private static final String ACCESS_KEY = "access-key";
    private static final String PROFILE = "profile";
    private static final String WEB_IDENTITY = "web-identity";
    private static final String SERVICE = "credentials-service";
    private static final String NIFI_SERVICE =
            "org.apache.nifi.processors.aws.credentials.provider.AwsCredentialsProviderService";

    private static final PropertyDescriptor CREDENTIALS = Descriptors.named("aws-credentials", "AWS Credentials")
            .description("The credentials for S3, and for a catalog that AWS hosts. "
                    + "Credentials that a catalog vends for a table come before these.")
            .allowableValues(
                    new AllowableValue(
                            Descriptors.NONE, "None", "The tables are not in S3, or the catalog gives the access."),
                    new AllowableValue(
                            ACCESS_KEY, "Access Key", "An access key, with a session token if it is temporary."),
                    new AllowableValue(
                            Aws.DEFAULT_CHAIN,
                            "Default Chain",
                            "Whatever the AWS SDK finds on each NiFi node: environment, web identity, profile, container or instance role."),
                    new AllowableValue(PROFILE, "Named Profile", "A profile in the AWS files of NiFi's user."),
                    new AllowableValue(
                            WEB_IDENTITY, "Web Identity", "A role that is assumed with the token in a file."),
                    new AllowableValue(SERVICE, "Credentials Service", "NiFi's own AWS credentials service."),
                    new AllowableValue(Aws.ANONYMOUS, "Anonymous", "Unsigned requests, for a public bucket."))
            .defaultValue(Descriptors.NONE)
            .required(true)
            .build();

    private static final PropertyDescriptor KEY_ID = Descriptors.secret("aws-access-key-id", "AWS Access Key ID")
            .description("The ID of the access key.")
            .dependsOn(CREDENTIALS, ACCESS_KEY)
            .required(true)
            .build();

    private static final PropertyDescriptor SECRET_KEY = Descriptors.secret(
                    "aws-secret-access-key", "AWS Secret Access Key")
            .description("The secret of the access key.")
            .dependsOn(CREDENTIALS, ACCESS_KEY)
            .required(true)
            .build();

    private static final PropertyDescriptor SESSION_TOKEN = Descriptors.secret("aws-session-token", "AWS Session Token")
            .description("The token of a temporary access key. It is not renewed.")
            .dependsOn(CREDENTIALS, ACCESS_KEY)
            .build();

    private static final PropertyDescriptor PROFILE_NAME = Descriptors.text("aws-profile", "AWS Profile")
            .description("The profile's name in ~/.aws/config or ~/.aws/credentials, on each NiFi node.")
            .dependsOn(CREDENTIALS, PROFILE)
            .required(true)
            .build();

    private static final PropertyDescriptor TOKEN_FILE = Descriptors.text(
                    "aws-web-identity-token-file", "AWS Web Identity Token File")
            .description("The file that holds the token. On EKS, ${AWS_WEB_IDENTITY_TOKEN_FILE}.")
            .dependsOn(CREDENTIALS, WEB_IDENTITY)
            .required(true)
            .build();

    /** Declared as any service: the real interface is in a NAR that this one cannot see. */
    private static final PropertyDescriptor PROVIDER = Descriptors.named(
                    "aws-credentials-service", "AWS Credentials Service")
            .description(
                    "NiFi's AWSCredentialsProviderControllerService. The list shows services of every kind, but only that one is valid.")
            .identifiesControllerService(ControllerService.class)
            .dependsOn(CREDENTIALS, SERVICE)
            .required(true)
            .build();

    private static final PropertyDescriptor ROLE = Descriptors.text("aws-role-arn", "AWS Role ARN")
            .description("A role to assume with those credentials. Its sessions are renewed before they end.")
            .dependsOn(CREDENTIALS, ACCESS_KEY, Aws.DEFAULT_CHAIN, PROFILE, WEB_IDENTITY, SERVICE)
            .build();

    private static final PropertyDescriptor EXTERNAL_ID = Descriptors.text("aws-external-id", "AWS External ID")
            .description("The external ID that the role's trust policy asks for.")
            .dependsOn(ROLE)
            .build();

    private static final PropertyDescriptor SESSION_NAME = Descriptors.text(
                    "aws-role-session-name", "AWS Role Session Name")
            .description("How the sessions are named in CloudTrail.")
            .dependsOn(ROLE)
            .defaultValue("nifi-iceberg")
            .required(true)
            .build();

    private static final PropertyDescriptor STS_ENDPOINT = Descriptors.url("aws-sts-endpoint", "AWS STS Endpoint")
            .description("The URL of STS, if it is not the region's usual one.")
            .dependsOn(ROLE)
            .build();

    private static final PropertyDescriptor REGION = Descriptors.text("aws-region", "AWS Region")
            .description("Such as eu-west-1. Without it the catalog's setting is used, then AWS_REGION, "
                    + "and then S3 is asked where each bucket is.")
            .build();

    private static final PropertyDescriptor S3_ENDPOINT = Descriptors.url("s3-endpoint", "S3 Endpoint")
            .description("The URL of an S3-compatible store, such as MinIO or Ozone. "
                    + "It comes before an endpoint that the catalog names.")
            .build();

    private static final PropertyDescriptor PATH_STYLE = Descriptors.named(
                    "s3-path-style-access", "S3 Path Style Access")
            .description("Whether the bucket is named in the path, as most S3-compatible stores want, or in the host.")
            .allowableValues("true", "false")
            .defaultValue("true")
            .dependsOn(S3_ENDPOINT)
            .required(true)
            .build();

    static final List<PropertyDescriptor> ALL = List.of(
            CREDENTIALS,
            KEY_ID,
            SECRET_KEY,
            SESSION_TOKEN,
            PROFILE_NAME,
            TOKEN_FILE,
            PROVIDER,
            ROLE,
            EXTERNAL_ID,
            SESSION_NAME,
            STS_ENDPOINT,
            REGION,
            S3_ENDPOINT,
            PATH_STYLE);

    private AwsSettings() {}

    static List<ValidationResult> validate(ValidationContext context) {
        String choice = context.getProperty(CREDENTIALS).getValue();
        if (WEB_IDENTITY.equals(choice) && !context.getProperty(ROLE).isSet()) {
            return List.of(Descriptors.invalid(ROLE, "a web identity needs a role to assume"));
        }
        ControllerService chosen =
                SERVICE.equals(choice) ? context.getProperty(PROVIDER).asControllerService() : null;
        return chosen == null || ForeignObject.implementsInterface(chosen, NIFI_SERVICE)
                ? List.of()
                : List.of(Descriptors.invalid(PROVIDER, "the chosen service is not NiFi's AWS credentials service"));
    }

    /** What is missing for a catalog that AWS hosts. */
    static List<ValidationResult> validateForCatalog(ValidationContext context, String catalog) {
        List<ValidationResult> problems = new ArrayList<>();
        if (!signsIn(context)) {
            problems.add(Descriptors.invalid(CREDENTIALS, catalog + " needs credentials"));
        }
        if (!context.getProperty(REGION).isSet()) {
            problems.add(Descriptors.invalid(REGION, catalog + " needs a region"));
        }
        return problems;
    }

    private static boolean signsIn(PropertyContext context) {
        return !Set.of(Descriptors.NONE, Aws.ANONYMOUS).contains(Descriptors.required(context, CREDENTIALS));
    }

    static Map<String, String> catalogProperties(PropertyContext context) {
        Map<String, String> properties = new HashMap<>(
                identity(context) == null ? credentialsAsProperties(context) : Map.of(Aws.CREDENTIALS, Aws.OF_SERVICE));
        Descriptors.copy(context, REGION, properties, AwsClientProperties.CLIENT_REGION);
        if (context.getProperty(S3_ENDPOINT).isSet()) {
            Descriptors.copy(context, S3_ENDPOINT, properties, S3FileIOProperties.ENDPOINT);
            Descriptors.copy(context, PATH_STYLE, properties, S3FileIOProperties.PATH_STYLE_ACCESS);
        }
        return properties;
    }

    private static Map<String, String> credentialsAsProperties(PropertyContext context) {
        Map<String, String> properties = new HashMap<>();
        String choice = Descriptors.required(context, CREDENTIALS);
        if (choice.equals(ACCESS_KEY)) {
            Descriptors.copy(context, KEY_ID, properties, S3FileIOProperties.ACCESS_KEY_ID);
            Descriptors.copy(context, SECRET_KEY, properties, S3FileIOProperties.SECRET_ACCESS_KEY);
            Descriptors.copy(context, SESSION_TOKEN, properties, S3FileIOProperties.SESSION_TOKEN);
        } else if (!choice.equals(Descriptors.NONE)) {
            properties.put(Aws.CREDENTIALS, choice);
        }
        return properties;
    }

    /** Null if catalog properties say it all. */
    static @Nullable AwsIdentity identity(PropertyContext context) {
        if (!signsIn(context)) {
            return null;
        }
        AwsIdentity.Role role = Descriptors.optional(context, ROLE)
                .map(arn -> new AwsIdentity.Role(
                        arn,
                        Descriptors.required(context, SESSION_NAME),
                        Descriptors.optional(context, EXTERNAL_ID).orElse(null),
                        Descriptors.optional(context, STS_ENDPOINT).orElse(null)))
                .orElse(null);
        AwsIdentity.Source source =
                switch (Descriptors.required(context, CREDENTIALS)) {
                    case PROFILE -> new AwsIdentity.Profile(Descriptors.required(context, PROFILE_NAME));
                    case WEB_IDENTITY ->
                        new AwsIdentity.WebIdentity(Path.of(Descriptors.required(context, TOKEN_FILE)));
                    case SERVICE ->
                        new AwsIdentity.Provided(context.getProperty(PROVIDER).asControllerService());
                    default -> new AwsIdentity.FromProperties(credentialsAsProperties(context));
                };
        return role == null && source instanceof AwsIdentity.FromProperties ? null : new AwsIdentity(source, role);
    }
}
