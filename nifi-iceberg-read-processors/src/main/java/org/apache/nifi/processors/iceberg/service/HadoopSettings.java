package org.apache.nifi.processors.iceberg.service;

import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.resource.ResourceCardinality;
import org.apache.nifi.components.resource.ResourceType;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.kerberos.KerberosUserService;

/** The properties for HDFS and other Hadoop file systems. */
final class HadoopSettings {
    static final String RUNS_JARS = "Runs the Hadoop file systems in the jars that it is pointed at.";

    static final PropertyDescriptor FILES = Descriptors.named(
                    "hadoop-config-resources", "Hadoop Configuration Resources")
            .description("Files such as core-site.xml, hdfs-site.xml and hive-site.xml, separated by commas.")
            .identifiesExternalResource(ResourceCardinality.MULTIPLE, ResourceType.FILE)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();

    static final PropertyDescriptor KERBEROS = Descriptors.named("kerberos-user-service", "Kerberos User Service")
            .description("The Kerberos user for HDFS and for a Hive Metastore. A processor's own comes before it.")
            .identifiesControllerService(KerberosUserService.class)
            .build();

    /** Only for the services that are restricted to users who may run code. */
    static final PropertyDescriptor JARS = Descriptors.named("file-system-jars", "File System Jars")
            .description(
                    "The jars of other Hadoop file systems, such as Ozone's, or their folders, separated by commas.")
            .identifiesExternalResource(ResourceCardinality.MULTIPLE, ResourceType.FILE, ResourceType.DIRECTORY)
            .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
            .build();

    static final List<PropertyDescriptor> ALL = List.of(FILES, KERBEROS);

    private HadoopSettings() {}
}
