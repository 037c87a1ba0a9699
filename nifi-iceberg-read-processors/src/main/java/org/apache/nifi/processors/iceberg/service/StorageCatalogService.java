package org.apache.nifi.processors.iceberg.service;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.remote.Network;
import org.apache.nifi.processors.iceberg.remote.identity.Identities;
import org.apache.nifi.processors.iceberg.storage.driver.StorageSettings;

/** A catalog service whose tables are read from this bundle's own storage: the local disk, HDFS, S3, ADLS and GCS. */
public abstract class StorageCatalogService extends AbstractCatalogService {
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
        Stream.of(AwsSettings.ALL, AzureSettings.ALL, GoogleSettings.ALL, HadoopSettings.ALL)
                .forEach(all::addAll);
        all.addAll(NetworkProperties.STORAGE.all());
        all.addAll(List.of(CONNECT_TIMEOUT, READ_TIMEOUT));
        return all.stream().distinct().toList();
    }

    @Override
    protected final Collection<ValidationResult> customValidate(ValidationContext context) {
        return Stream.concat(AwsSettings.validate(context).stream(), validateOwn(context).stream())
                .toList();
    }

    Collection<ValidationResult> validateOwn(ValidationContext context) {
        return List.of();
    }

    @Override
    CatalogSettings settings(PropertyContext context, Map<String, String> dynamicProperties) {
        Map<String, String> properties = new HashMap<>(catalogProperties(context));
        properties.putAll(AwsSettings.catalogProperties(context));
        properties.putAll(AzureSettings.catalogProperties(context));
        properties.put(Network.CONNECT_TIMEOUT, millis(context, CONNECT_TIMEOUT));
        properties.put(Network.READ_TIMEOUT, millis(context, READ_TIMEOUT));
        properties.putAll(dynamicProperties);
        Identities identities = new Identities(
                AwsSettings.identity(context),
                AzureSettings.identity(context),
                GoogleSettings.identity(context),
                context.getProperty(HadoopSettings.KERBEROS).asControllerService(KerberosUserService.class));
        return new CatalogSettings(
                source(context),
                Map.copyOf(properties),
                new StorageSettings(
                        Descriptors.locations(context, HadoopSettings.FILES),
                        getSupportedPropertyDescriptors().contains(HadoopSettings.JARS)
                                ? Descriptors.locations(context, HadoopSettings.JARS)
                                : List.of(),
                        NetworkProperties.STORAGE.read(context),
                        identities));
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
