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
import org.apache.nifi.processors.iceberg.catalog.hive.HiveSource;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSource;
import org.apache.nifi.ssl.SSLContextProvider;

@Tags({"iceberg", "catalog", "hive", "metastore", "hms", "kerberos", "hdfs", "ozone", "cloudera"})
@CapabilityDescription(
        "Finds Iceberg tables in a Hive Metastore of release 2.3 to 4.2, with or without Kerberos and TLS. "
                + "A database is a namespace. The metastore is only read.")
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
public class IcebergHiveCatalogService extends StorageCatalogService {
    static final PropertyDescriptor URIS = Descriptors.text("metastore-uris", "Metastore URIs")
            .description(
                    "Addresses such as thrift://host:9083, separated by commas. If one does not answer, the next is asked. "
                            + "Without this, they come from the Hadoop Configuration Resources.")
            .build();

    static final PropertyDescriptor PRINCIPAL = Descriptors.text("metastore-principal", "Metastore Principal")
            .description("The metastore's Kerberos principal, in which _HOST stands for the server's name. "
                    + "Without this, it comes from the Hadoop Configuration Resources, or is hive/_HOST.")
            .build();

    static final PropertyDescriptor SSL_CONTEXT = Descriptors.named("ssl-context-service", "SSL Context Service")
            .description("Turns TLS on for the metastore, with these certificates. "
                    + "Without it, the Hadoop Configuration Resources decide.")
            .identifiesControllerService(SSLContextProvider.class)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = withStorage(
            URIS,
            HadoopSettings.FILES,
            HadoopSettings.KERBEROS,
            PRINCIPAL,
            SSL_CONTEXT,
            HadoopSettings.JARS,
            VERIFICATION_TABLE);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    String typeName() {
        return "HIVE";
    }

    @Override
    Collection<ValidationResult> validateOwn(ValidationContext context) {
        return context.getProperty(URIS).isSet()
                        || context.getProperty(HadoopSettings.FILES).isSet()
                ? List.of()
                : List.of(Descriptors.invalid(
                        URIS, "it must be set, unless the Hadoop Configuration Resources name the metastore"));
    }

    @Override
    CatalogSource source(PropertyContext context) {
        SSLContextProvider certificates =
                context.getProperty(SSL_CONTEXT).asControllerService(SSLContextProvider.class);
        return new HiveSource(
                Descriptors.optional(context, URIS).orElse(null),
                Descriptors.optional(context, PRINCIPAL).orElse(null),
                certificates == null ? null : certificates.createContext());
    }
}
