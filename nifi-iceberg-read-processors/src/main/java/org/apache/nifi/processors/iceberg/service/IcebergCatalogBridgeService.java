package org.apache.nifi.processors.iceberg.service;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processors.iceberg.catalog.bridge.BridgeSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.nar.ForeignObject;

@Tags({"iceberg", "catalog", "bridge", "gcs", "s3", "adls"})
@CapabilityDescription(
        "Reads through the IcebergCatalog service that Apache NiFi 2.7 and later has for PutIcebergRecord, such as "
                + "RESTIcebergCatalog, so that one catalog is set up for writing and reading. That service signs in and opens the files.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = AbstractCatalogService.DYNAMIC_NAME,
        value = AbstractCatalogService.DYNAMIC_VALUE,
        description = AbstractCatalogService.DYNAMIC_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
public class IcebergCatalogBridgeService extends AbstractCatalogService {
    private static final String NIFI_CATALOG = "org.apache.nifi.services.iceberg.IcebergCatalog";

    /** Declared as any service: the real interface is in a NAR that this one cannot see. */
    static final PropertyDescriptor CATALOG = Descriptors.named("iceberg-catalog", "Iceberg Catalog")
            .description(
                    "Apache NiFi's IcebergCatalog service. The list shows services of every kind, but only that one is valid.")
            .identifiesControllerService(ControllerService.class)
            .required(true)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = List.of(CATALOG, VERIFICATION_TABLE);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "BRIDGE";
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        ControllerService chosen = context.getProperty(CATALOG).asControllerService();
        return chosen == null || ForeignObject.implementsInterface(chosen, NIFI_CATALOG)
                ? List.of()
                : List.of(Descriptors.invalid(CATALOG, "the chosen service is not Apache NiFi's IcebergCatalog"));
    }

    @Override
    CatalogSettings settings(PropertyContext context, Map<String, String> dynamicProperties) {
        return new CatalogSettings(
                new BridgeSource(context.getProperty(CATALOG).asControllerService()), dynamicProperties);
    }
}
