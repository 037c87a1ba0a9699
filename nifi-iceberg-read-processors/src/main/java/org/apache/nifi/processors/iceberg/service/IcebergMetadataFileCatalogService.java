package org.apache.nifi.processors.iceberg.service;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processors.iceberg.catalog.file.MetadataFileSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

@Tags({"iceberg", "catalog", "metadata", "file", "export", "backup"})
@CapabilityDescription(
        "Opens one Iceberg table by its metadata file, with no catalog, and serves it under whatever name a "
                + "processor asks for. The table may have been moved or copied. It stays as that file describes it: later commits are not seen.")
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
public class IcebergMetadataFileCatalogService extends StorageCatalogService {
    static final PropertyDescriptor METADATA_LOCATION = Descriptors.text("metadata-location", "Metadata Location")
            .description("Where the table's metadata JSON file is now. It may be gzipped.")
            .required(true)
            .build();
    static final PropertyDescriptor ORIGINAL_PREFIX = Descriptors.text("original-prefix", "Original Prefix")
            .description(
                    "For a table that was moved or copied: how the paths inside its files begin, such as s3://old-bucket/db/orders.")
            .build();
    static final PropertyDescriptor CURRENT_PREFIX = Descriptors.text("current-prefix", "Current Prefix")
            .description("What replaces Original Prefix, as plain text, when a file is opened.")
            .build();

    private static final List<PropertyDescriptor> PROPERTIES =
            withStorage(METADATA_LOCATION, ORIGINAL_PREFIX, CURRENT_PREFIX);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "METADATA_FILE";
    }

    @Override
    Collection<ValidationResult> validateOwn(ValidationContext context) {
        return context.getProperty(ORIGINAL_PREFIX).isSet()
                        == context.getProperty(CURRENT_PREFIX).isSet()
                ? List.of()
                : List.of(Descriptors.invalid(CURRENT_PREFIX, "Original Prefix and Current Prefix are set together"));
    }

    @Override
    CatalogSource source(PropertyContext context) {
        boolean moved = context.getProperty(ORIGINAL_PREFIX).isSet();
        return new MetadataFileSource(
                Descriptors.required(context, METADATA_LOCATION),
                moved ? Descriptors.required(context, ORIGINAL_PREFIX) : "",
                moved ? Descriptors.required(context, CURRENT_PREFIX) : "");
    }

    @Override
    Optional<TableIdentifier> tableToVerify(PropertyContext context) {
        return Optional.of(TableIdentifier.of("table"));
    }
}
