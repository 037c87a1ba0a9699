package org.apache.nifi.processors.iceberg.service;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.catalog.CatalogOverrides;
import org.apache.nifi.processors.iceberg.catalog.folder.FolderSource;
import org.apache.nifi.processors.iceberg.catalog.hive.HiveSource;
import org.apache.nifi.processors.iceberg.catalog.rest.RestAuthentication;
import org.apache.nifi.processors.iceberg.catalog.rest.RestSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.processors.iceberg.catalog.source.ReadCatalogService;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.services.iceberg.IcebergCatalogProperty;
import org.apache.nifi.services.iceberg.IcebergCatalogType;
import org.jspecify.annotations.Nullable;

/** What all of this bundle's catalog services share: settings read on enabling, dynamic properties, and Verify. */
public abstract class AbstractCatalogService extends AbstractControllerService
        implements ReadCatalogService, VerifiableControllerService {
    static final String READS_FILES =
            "Reads any Iceberg metadata or data file that NiFi's user can read, on the local disk too.";
    static final String DYNAMIC_NAME = "An Iceberg catalog property, such as s3.sse.type or retry.max-retries";
    static final String DYNAMIC_VALUE = "The property's value";
    static final String DYNAMIC_DESCRIPTION =
            "Applies to every processor that uses this service. Mark a secret as sensitive.";

    static final PropertyDescriptor VERIFICATION_TABLE = Descriptors.text("verification-table", "Verification Table")
            .description("A table, as namespace.table, that Verify loads and opens one data file of. "
                    + "It has no other effect.")
            .addValidator(StandardValidators.createRegexMatchingValidator(Pattern.compile("[^.]+(\\.[^.]+)*"), true))
            .build();

    private volatile @Nullable CatalogSettings settings;

    abstract CatalogSettings settings(PropertyContext context, Map<String, String> dynamicProperties);

    /** The name of the {@link IcebergCatalogType} that describes this service. */
    abstract String typeName();

    Optional<TableIdentifier> tableToVerify(PropertyContext context) {
        return Descriptors.optional(context, VERIFICATION_TABLE).map(TableIdentifier::parse);
    }

    @OnEnabled
    public void onEnabled(ConfigurationContext context) {
        settings = settings(context);
    }

    @OnDisabled
    public void onDisabled() {
        settings = null;
    }

    private CatalogSettings settings(ConfigurationContext context) {
        Map<String, String> dynamic = new HashMap<>();
        for (PropertyDescriptor property : context.getProperties().keySet()) {
            if (property.isDynamic()) {
                Descriptors.optional(context, property).ifPresent(value -> dynamic.put(property.getName(), value));
            }
        }
        return settings(context, dynamic);
    }

    @Override
    public CatalogSettings getCatalogSettings() {
        CatalogSettings enabled = settings;
        if (enabled == null) {
            throw IcebergReadException.configuration("The catalog service is not enabled");
        }
        return enabled;
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        Optional<String> refusal = CatalogOverrides.refusalOnService(name)
                .or(() -> CatalogOverrides.unknown(name, getSupportedPropertyDescriptors()));
        return Descriptors.text(name, name)
                .description("An Iceberg catalog property")
                .dynamic(true)
                .addValidator((subject, input, context) -> new ValidationResult.Builder()
                        .subject(subject)
                        .valid(refusal.isEmpty())
                        .explanation(refusal.orElse(null))
                        .build())
                .build();
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog logger, Map<String, String> variables) {
        return ServiceVerification.run(() -> settings(context), tableToVerify(context));
    }

    /**
     * For a vendor's components, which know only the base interface. A kind of catalog that the vendor's enum lacks passes
     * for a Hadoop catalog without a warehouse, which nothing can be written to.
     */
    @Override
    public IcebergCatalogType getCatalogType() {
        return named(IcebergCatalogType.values(), typeName())
                .or(() -> named(IcebergCatalogType.values(), "HADOOP"))
                .orElse(IcebergCatalogType.values()[0]);
    }

    @Override
    public Map<IcebergCatalogProperty, Object> getCatalogProperties() {
        Map<String, Object> values = new HashMap<>();
        CatalogSource source = getCatalogSettings().source();
        if (source instanceof FolderSource hadoop) {
            values.put("WAREHOUSE_LOCATION", hadoop.warehouse());
        } else if (source instanceof HiveSource hive && hive.uris() != null) {
            values.put("METASTORE_URI", hive.uris());
        } else if (source instanceof RestSource rest && getCatalogType().name().equals(typeName())) {
            values.put("CATALOG_URI", rest.uri());
            Optional.ofNullable(rest.warehouse()).ifPresent(warehouse -> values.put("WAREHOUSE_LOCATION", warehouse));
            if (rest.authentication() instanceof RestAuthentication.TokenProvider tokens) {
                values.put("OAUTH_TOKEN_SERVICE", tokens.provider());
            }
        }
        Map<IcebergCatalogProperty, Object> properties = new EnumMap<>(IcebergCatalogProperty.class);
        values.forEach((name, value) ->
                named(IcebergCatalogProperty.values(), name).ifPresent(key -> properties.put(key, value)));
        return properties;
    }

    @Override
    public List<String> getConfigFilePaths() {
        return getCatalogSettings().storage().hadoopFiles();
    }

    private static <E extends Enum<E>> Optional<E> named(E[] constants, String name) {
        return Arrays.stream(constants)
                .filter(constant -> constant.name().equals(name))
                .findFirst();
    }
}
