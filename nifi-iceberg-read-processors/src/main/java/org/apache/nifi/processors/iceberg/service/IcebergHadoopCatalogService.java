package org.apache.nifi.processors.iceberg.service;

import java.util.List;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processors.iceberg.catalog.folder.FolderSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;

@Tags({"iceberg", "catalog", "hadoop", "hdfs", "warehouse", "s3", "adls"})
@CapabilityDescription(
        "Finds Iceberg tables in a warehouse folder, laid out as Iceberg's Hadoop catalog lays them out: "
                + "a folder for each namespace and table. The warehouse may be on the local disk, or in HDFS, Ozone, S3, ADLS or GCS.")
@Restricted(
        restrictions = {
            @Restriction(
                    requiredPermission = RequiredPermission.READ_FILESYSTEM,
                    explanation = AbstractCatalogService.READS_FILES),
            @Restriction(requiredPermission = RequiredPermission.EXECUTE_CODE, explanation = HadoopSettings.RUNS_JARS)
        })
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = AbstractCatalogService.DYNAMIC_NAME,
        value = AbstractCatalogService.DYNAMIC_VALUE,
        description = AbstractCatalogService.DYNAMIC_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
public class IcebergHadoopCatalogService extends StorageCatalogService {
    static final PropertyDescriptor WAREHOUSE = Descriptors.text("warehouse-location", "Warehouse Location")
            .description(
                    "The folder that holds the namespaces, such as /data/warehouse, hdfs://namenode/warehouse or s3://bucket/warehouse.")
            .required(true)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES =
            withStorage(WAREHOUSE, HadoopSettings.JARS, VERIFICATION_TABLE);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "HADOOP";
    }

    @Override
    CatalogSource source(PropertyContext context) {
        return new FolderSource(Descriptors.required(context, WAREHOUSE));
    }
}
