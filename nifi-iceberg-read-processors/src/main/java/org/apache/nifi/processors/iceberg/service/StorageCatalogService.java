package org.apache.nifi.processors.iceberg.service;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.resource.ResourceCardinality;
import org.apache.nifi.components.resource.ResourceType;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.remote.Aws;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.storage.driver.StorageProperties;

/** A catalog service whose tables are read from this bundle's own storage: the local disk, HDFS, S3 and ADLS. */
public abstract class StorageCatalogService extends AbstractCatalogService {
    static final AllowableValue NO_CREDENTIALS =
            new AllowableValue("none", "None", "The tables are not in S3, or the catalog vends the credentials.");
    static final AllowableValue ACCESS_KEY =
            new AllowableValue("access-key", "Access Key", "An access key, with a session token if it is temporary.");
    static final AllowableValue DEFAULT_CHAIN = new AllowableValue(
            Aws.DEFAULT_CHAIN,
            "Default Chain",
            "Whatever the AWS SDK finds on each NiFi node: environment, web identity, profile, container or instance role.");
    static final AllowableValue ANONYMOUS =
            new AllowableValue(Aws.ANONYMOUS, "Anonymous", "Unsigned requests, for a public bucket.");

    static final PropertyDescriptor AWS_CREDENTIALS = Descriptors.named("aws-credentials", "AWS Credentials")
            .description("The credentials for S3, and for a catalog that AWS hosts. "
                    + "Credentials that a catalog vends for a table come before these.")
            .allowableValues(NO_CREDENTIALS, ACCESS_KEY, DEFAULT_CHAIN, ANONYMOUS)
            .defaultValue(NO_CREDENTIALS.getValue())
            .required(true)
            .build();
    static final PropertyDescriptor ACCESS_KEY_ID = Descriptors.secret("aws-access-key-id", "AWS Access Key ID")
            .description("The ID of the access key.")
            .dependsOn(AWS_CREDENTIALS, ACCESS_KEY)
            .required(true)
            .build();
    static final PropertyDescriptor SECRET_ACCESS_KEY = Descriptors.secret(
                    "aws-secret-access-key", "AWS Secret Access Key")
            .description("The secret of the access key.")
            .dependsOn(AWS_CREDENTIALS, ACCESS_KEY)
            .required(true)
            .build();
    static final PropertyDescriptor SESSION_TOKEN = Descriptors.secret("aws-session-token", "AWS Session Token")
            .description("The token of a temporary access key. It is not renewed.")
            .dependsOn(AWS_CREDENTIALS, ACCESS_KEY)
            .build();
    static final PropertyDescriptor REGION = Descriptors.text("aws-region", "AWS Region")
            .description("Such as eu-west-1. Without it the catalog's setting is used, then AWS_REGION, "
                    + "and then S3 is asked where each bucket is.")
            .build();
    static final PropertyDescriptor S3_ENDPOINT = Descriptors.url("s3-endpoint", "S3 Endpoint")
            .description("The URL of an S3-compatible store, such as MinIO or Ozone. "
                    + "It comes before an endpoint that the catalog names.")
            .build();
    static final PropertyDescriptor PATH_STYLE_ACCESS = Descriptors.named(
                    "s3-path-style-access", "S3 Path Style Access")
            .description("Whether the bucket is named in the path, as most S3-compatible stores want, or in the host.")
            .allowableValues("true", "false")
            .defaultValue("true")
            .dependsOn(S3_ENDPOINT)
            .required(true)
            .build();
    static final PropertyDescriptor ADLS_ACCOUNT = Descriptors.text("adls-account", "ADLS Account")
            .description("The name of the Azure storage account that holds the tables. "
                    + "Not needed if the catalog vends the credentials.")
            .build();
    static final PropertyDescriptor ADLS_SAS_TOKEN = Descriptors.secret("adls-sas-token", "ADLS SAS Token")
            .description(
                    "A shared access signature with the read permission, and for a Hadoop catalog the list permission.")
            .dependsOn(ADLS_ACCOUNT)
            .build();
    static final PropertyDescriptor ADLS_ENDPOINT = Descriptors.url("adls-endpoint", "ADLS Endpoint")
            .description("The URL of the account's Blob service, if it is not the one that the table's locations name.")
            .dependsOn(ADLS_ACCOUNT)
            .build();
    static final PropertyDescriptor HADOOP_FILES = Descriptors.named(
                    "hadoop-config-resources", "Hadoop Configuration Resources")
            .description("Files such as core-site.xml and hdfs-site.xml, separated by commas, for tables in HDFS.")
            .identifiesExternalResource(ResourceCardinality.MULTIPLE, ResourceType.FILE)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();
    static final PropertyDescriptor CONNECT_TIMEOUT = timeout("connect-timeout", "Connect Timeout", "10 sec")
            .description("How long to wait for an HTTP connection to the catalog or to storage, before a retry.")
            .build();
    static final PropertyDescriptor READ_TIMEOUT = timeout("read-timeout", "Read Timeout", "60 sec")
            .description("How long an HTTP connection to the catalog or to storage may be silent, before a retry.")
            .build();

    abstract CatalogSource source(PropertyContext context);

    /** The catalog properties that a subclass's own descriptors stand for. */
    Map<String, String> catalogProperties(PropertyContext context) {
        return Map.of();
    }

    /** A subclass's own properties, followed by those of storage. */
    static List<PropertyDescriptor> withStorage(PropertyDescriptor... own) {
        List<PropertyDescriptor> all = new ArrayList<>(List.of(own));
        all.addAll(List.of(AWS_CREDENTIALS, ACCESS_KEY_ID, SECRET_ACCESS_KEY, SESSION_TOKEN, REGION));
        all.addAll(List.of(S3_ENDPOINT, PATH_STYLE_ACCESS, ADLS_ACCOUNT, ADLS_SAS_TOKEN, ADLS_ENDPOINT, HADOOP_FILES));
        all.addAll(NetworkProperties.STORAGE.all());
        all.addAll(List.of(CONNECT_TIMEOUT, READ_TIMEOUT));
        return List.copyOf(all);
    }

    /** What is missing for a catalog that AWS hosts. */
    static List<ValidationResult> validateAwsCatalog(ValidationContext context, String catalog) {
        List<ValidationResult> problems = new ArrayList<>();
        String credentials = context.getProperty(AWS_CREDENTIALS).getValue();
        if (!ACCESS_KEY.getValue().equals(credentials)
                && !DEFAULT_CHAIN.getValue().equals(credentials)) {
            problems.add(Descriptors.invalid(AWS_CREDENTIALS, catalog + " needs an access key or the default chain"));
        }
        if (!context.getProperty(REGION).isSet()) {
            problems.add(Descriptors.invalid(REGION, catalog + " needs a region"));
        }
        return problems;
    }

    @Override
    CatalogSettings settings(PropertyContext context, Map<String, String> dynamicProperties) {
        Map<String, String> properties = new HashMap<>(catalogProperties(context));
        BiConsumer<String, PropertyDescriptor> copy = (name, property) ->
                Descriptors.optional(context, property).ifPresent(value -> properties.put(name, value.strip()));
        String credentials = Descriptors.required(context, AWS_CREDENTIALS);
        if (credentials.equals(ACCESS_KEY.getValue())) {
            copy.accept(S3FileIOProperties.ACCESS_KEY_ID, ACCESS_KEY_ID);
            copy.accept(S3FileIOProperties.SECRET_ACCESS_KEY, SECRET_ACCESS_KEY);
            copy.accept(S3FileIOProperties.SESSION_TOKEN, SESSION_TOKEN);
        } else if (!credentials.equals(NO_CREDENTIALS.getValue())) {
            properties.put(Aws.CREDENTIALS, credentials);
        }
        copy.accept(AwsClientProperties.CLIENT_REGION, REGION);
        if (context.getProperty(S3_ENDPOINT).isSet()) {
            copy.accept(S3FileIOProperties.ENDPOINT, S3_ENDPOINT);
            copy.accept(S3FileIOProperties.PATH_STYLE_ACCESS, PATH_STYLE_ACCESS);
        }
        Descriptors.optional(context, ADLS_ACCOUNT).ifPresent(account -> {
            copy.accept(StorageProperties.ADLS_SAS_TOKEN + account, ADLS_SAS_TOKEN);
            copy.accept(StorageProperties.ADLS_ENDPOINT + account, ADLS_ENDPOINT);
        });
        properties.put(Network.CONNECT_TIMEOUT, millis(context, CONNECT_TIMEOUT));
        properties.put(Network.READ_TIMEOUT, millis(context, READ_TIMEOUT));
        properties.putAll(dynamicProperties);
        List<String> hadoopFiles = context.getProperty(HADOOP_FILES)
                .evaluateAttributeExpressions()
                .asResources()
                .asLocations();
        return new CatalogSettings(
                source(context), Map.copyOf(properties), hadoopFiles, NetworkProperties.STORAGE.read(context));
    }

    private static PropertyDescriptor.Builder timeout(String name, String displayName, String defaultValue) {
        return Descriptors.named(name, displayName)
                .addValidator(StandardValidators.createTimePeriodValidator(1, TimeUnit.MILLISECONDS, 1, TimeUnit.DAYS))
                .defaultValue(defaultValue)
                .required(true);
    }

    private static String millis(PropertyContext context, PropertyDescriptor property) {
        return context.getProperty(property).asTimePeriod(TimeUnit.MILLISECONDS).toString();
    }
}
