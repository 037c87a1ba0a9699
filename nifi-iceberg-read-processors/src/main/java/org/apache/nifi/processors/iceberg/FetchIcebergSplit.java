package org.apache.nifi.processors.iceberg;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.flow.table.FetchTask;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.plan.scan.SplitResolver;
import org.jspecify.annotations.Nullable;

@Tags({"iceberg", "table", "lakehouse", "fetch", "split", "cluster", "parquet", "record"})
@CapabilityDescription(
        "Reads one split from ListIcebergSplits, on any node. A split's rows are committed whole or not at all, so a retry repeats nothing. Only files that the table's own manifests list are read. A split that gives one FlowFile hands it its fragment attributes; one that gives several makes them fragments of their own.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = Descriptions.OVERRIDE_NAME,
        value = Descriptions.OVERRIDE_VALUE,
        description = Descriptions.OVERRIDE,
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.RECORD_COUNT, description = Descriptions.RECORD_COUNT),
    @WritesAttribute(attribute = Attributes.MIME_TYPE, description = Descriptions.MIME_TYPE),
    @WritesAttribute(attribute = Attributes.FILENAME, description = Descriptions.FILENAME),
    @WritesAttribute(attribute = Attributes.NAMESPACE, description = Descriptions.NAMESPACE),
    @WritesAttribute(attribute = Attributes.TABLE, description = Descriptions.TABLE),
    @WritesAttribute(attribute = Attributes.SCHEMA_ID, description = Descriptions.SCHEMA_ID),
    @WritesAttribute(attribute = Attributes.SNAPSHOT_ID, description = Descriptions.SNAPSHOT_ID),
    @WritesAttribute(attribute = Attributes.FRAGMENT_ID, description = Descriptions.FRAGMENT_ID),
    @WritesAttribute(attribute = Attributes.FRAGMENT_INDEX, description = Descriptions.FRAGMENT_INDEX),
    @WritesAttribute(attribute = Attributes.FRAGMENT_COUNT, description = Descriptions.FRAGMENT_COUNT),
    @WritesAttribute(attribute = Attributes.READ_ERROR, description = Descriptions.ERROR),
    @WritesAttribute(attribute = Attributes.ERROR_KIND, description = Descriptions.ERROR_KIND)
})
@UseCase(
        description = "Read changes on all nodes, and put them back in order.",
        keywords = {"cdc", "order"},
        configuration = """
                Set Max Rows per FlowFile to 0, so that each split gives one FlowFile. Bring the FlowFiles to one node, and there
                give EnforceOrder the Group Identifier ${iceberg.order.group} and the Order Attribute iceberg.order.index.
                """)
@SeeAlso(ListIcebergSplits.class)
public final class FetchIcebergSplit extends AbstractIcebergProcessor {
    private static final List<PropertyDescriptor> PROPERTIES = Stream.concat(
                    Stream.of(TableProperties.CATALOG, TableProperties.KERBEROS), OutputProperties.ALL.stream())
            .toList();

    private volatile @Nullable SplitResolver prepared;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(Relationships.SUCCESS, Relationships.ORIGINAL, Relationships.RETRY, Relationships.FAILURE);
    }

    @Override
    Function<Run, Task> prepare(ProcessContext context, OpenCatalog catalog) {
        SplitResolver resolver = new SplitResolver(MemoryBudget.shared());
        prepared = resolver;
        OutputSettings output = OutputProperties.of(context);
        return run -> new FetchTask(run, catalog, resolver, output);
    }

    @Override
    void unprepare() {
        SplitResolver resolver = prepared;
        if (resolver != null) {
            resolver.close();
        }
    }

    /** The processor names no table, so Verify goes on only if it is given a split's attributes. */
    @Override
    void verify(ProcessContext context, Verification verification, Map<String, String> attributes) {
        String table = attributes.get(Attributes.TABLE);
        if (table != null) {
            verification.tableLoads(
                    () -> new TableRequest(attributes.getOrDefault(Attributes.NAMESPACE, ""), table),
                    TimeTravel.Current::new);
            verification.dataFileOpens();
        }
    }
}
