package org.apache.nifi.processors.iceberg.service;

import java.util.Collection;
import java.util.List;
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
import org.apache.nifi.processors.iceberg.catalog.glue.GlueSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

@Tags({"iceberg", "catalog", "aws", "glue", "athena", "s3"})
@CapabilityDescription(
        "Finds Iceberg tables in the AWS Glue Data Catalog. A Glue database is a namespace. The same AWS "
                + "credentials read the tables' files. For credentials that Lake Formation vends, use IcebergRestCatalogService "
                + "with SigV4 on Glue's REST endpoint.")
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
public class IcebergGlueCatalogService extends StorageCatalogService {
    static final PropertyDescriptor CATALOG_ID = Descriptors.text("glue-catalog-id", "Glue Catalog ID")
            .description("The ID of the AWS account whose catalog to read. Without it, the caller's own is read.")
            .build();
    static final PropertyDescriptor ENDPOINT = Descriptors.url("glue-endpoint", "Glue Endpoint")
            .description("The URL of Glue, such as a VPC endpoint, if it is not the region's usual one.")
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = withStorage(
            CATALOG_ID,
            ENDPOINT,
            NetworkProperties.CATALOG.sslContext(),
            NetworkProperties.CATALOG.proxy(),
            VERIFICATION_TABLE);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "GLUE";
    }

    @Override
    Collection<ValidationResult> validateOwn(ValidationContext context) {
        return AwsSettings.validateForCatalog(context, "Glue");
    }

    @Override
    CatalogSource source(PropertyContext context) {
        return new GlueSource(
                Descriptors.optional(context, CATALOG_ID).orElse(null),
                Descriptors.optional(context, ENDPOINT).orElse(null),
                NetworkProperties.CATALOG.read(context));
    }
}
