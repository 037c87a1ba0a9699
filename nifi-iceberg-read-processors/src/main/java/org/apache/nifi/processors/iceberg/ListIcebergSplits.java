package org.apache.nifi.processors.iceberg;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.MultiProcessorUseCase;
import org.apache.nifi.annotation.documentation.ProcessorConfiguration;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.flow.table.PollMemory;
import org.apache.nifi.processors.iceberg.flow.table.ReadTask;

@Tags({"iceberg", "table", "lakehouse", "list", "split", "cluster", "cdc", "changes"})
@CapabilityDescription(
        "Plans a read of an Apache Iceberg table, and emits one small FlowFile for each unit of work, which FetchIcebergSplit reads on any node. It has GetIceberg's read modes, filter, columns and time travel. Without input, only the primary node lists. With input, it plans the table that each FlowFile's attributes name. A mode that follows keeps a cursor for each such table, and needs its input on the primary node.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@TriggerSerially
@DefaultSchedule(period = "1 min")
@Stateful(scopes = Scope.CLUSTER, description = Descriptions.STATE)
@SupportsSensitiveDynamicProperties
@DynamicProperty(
        name = Descriptions.OVERRIDE_NAME,
        value = Descriptions.OVERRIDE_VALUE,
        description = Descriptions.OVERRIDE,
        expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
@WritesAttributes({
    @WritesAttribute(
            attribute = Attributes.RECORD_COUNT,
            description = "1, for the one split that the FlowFile holds."),
    @WritesAttribute(attribute = Attributes.MIME_TYPE, description = Descriptions.MIME_TYPE),
    @WritesAttribute(attribute = Attributes.FILENAME, description = Descriptions.FILENAME),
    @WritesAttribute(attribute = Attributes.NAMESPACE, description = Descriptions.NAMESPACE),
    @WritesAttribute(attribute = Attributes.TABLE, description = Descriptions.TABLE),
    @WritesAttribute(attribute = Attributes.SNAPSHOT_ID, description = Descriptions.SNAPSHOT_ID),
    @WritesAttribute(attribute = Attributes.SCHEMA_ID, description = Descriptions.SCHEMA_ID),
    @WritesAttribute(attribute = Attributes.KEY_COLUMNS, description = Descriptions.KEY_COLUMNS),
    @WritesAttribute(attribute = Attributes.SCHEMA_CHANGE, description = Descriptions.SCHEMA_CHANGE),
    @WritesAttribute(attribute = Attributes.TABLE_DROPPED, description = Descriptions.TABLE_DROPPED),
    @WritesAttribute(attribute = Attributes.FRAGMENT_ID, description = Descriptions.FRAGMENT_ID),
    @WritesAttribute(attribute = Attributes.FRAGMENT_INDEX, description = Descriptions.FRAGMENT_INDEX),
    @WritesAttribute(attribute = Attributes.FRAGMENT_COUNT, description = Descriptions.FRAGMENT_COUNT),
    @WritesAttribute(
            attribute = Attributes.READ_ID,
            description = "The read's fragment.identifier, under a name that FetchIcebergSplit never replaces."),
    @WritesAttribute(attribute = Attributes.SPLIT_INDEX, description = "The split's place in the read, from 0."),
    @WritesAttribute(attribute = Attributes.SPLIT_COUNT, description = "The number of splits in the read."),
    @WritesAttribute(
            attribute = Attributes.ORDER_GROUP,
            description = "EnforceOrder's Group Identifier. It lasts as long as the cursor."),
    @WritesAttribute(
            attribute = Attributes.ORDER_INDEX,
            description =
                    "EnforceOrder's Order Attribute: it counts the splits from 0 across commits, deletes before inserts."),
    @WritesAttribute(attribute = Attributes.PUSHDOWN_FILTER, description = Descriptions.PUSHDOWN_FILTER),
    @WritesAttribute(attribute = Attributes.PUSHDOWN_COLUMNS, description = Descriptions.PUSHDOWN_COLUMNS),
    @WritesAttribute(attribute = Attributes.RESULT_FILES, description = Descriptions.RESULT_FILES),
    @WritesAttribute(attribute = Attributes.SKIPPED_FILES, description = Descriptions.SKIPPED_FILES),
    @WritesAttribute(attribute = Attributes.SKIPPED_MANIFESTS, description = Descriptions.SKIPPED_MANIFESTS),
    @WritesAttribute(attribute = Attributes.SNAPSHOTS_BEHIND, description = Descriptions.SNAPSHOTS_BEHIND),
    @WritesAttribute(attribute = Attributes.HISTORY_GAP, description = Descriptions.HISTORY_GAP),
    @WritesAttribute(attribute = Attributes.HISTORY_GAP_REASON, description = Descriptions.HISTORY_GAP_REASON),
    @WritesAttribute(attribute = Attributes.READ_ERROR, description = Descriptions.ERROR),
    @WritesAttribute(attribute = Attributes.ERROR_KIND, description = Descriptions.ERROR_KIND)
})
@MultiProcessorUseCase(
        description = "Export a large table on all the nodes of a cluster.",
        keywords = {"export", "cluster", "load balance"},
        configurations = {
            @ProcessorConfiguration(
                    processorClass = ListIcebergSplits.class,
                    configuration =
                            "Set Catalog Service, Namespace and Table Name. Connect success to FetchIcebergSplit, with the Load Balance Strategy Round robin."),
            @ProcessorConfiguration(
                    processorClass = FetchIcebergSplit.class,
                    configuration =
                            "Set the same Catalog Service, and the Output Format. Connect retry back to this processor.")
        })
@SeeAlso({FetchIcebergSplit.class, GetIceberg.class})
public final class ListIcebergSplits extends AbstractIcebergProcessor {
    private static final PropertyDescriptor SPLIT_SIZE = new PropertyDescriptor.Builder()
            .name("target-split-size")
            .displayName("Target Split Size")
            .description(
                    "Large files are cut, and small ones packed, to about this many stored bytes. Files whose rows can cancel each other stay in one split, whatever their size.")
            .required(true)
            .defaultValue("128 MB")
            .addValidator(StandardValidators.createDataSizeBoundsValidator(1, Long.MAX_VALUE))
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = Stream.concat(
                    ReadProperties.descriptors(TableProperties.FROM_ATTRIBUTES).stream(), Stream.of(SPLIT_SIZE))
            .toList();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(Relationships.SUCCESS, Relationships.FAILURE, Relationships.ORIGINAL);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return ReadProperties.validate(context, TableProperties.FROM_ATTRIBUTES);
    }

    @Override
    int threads(ProcessContext context) {
        return 1;
    }

    @Override
    Function<Run, Task> prepare(ProcessContext context, OpenCatalog catalog) {
        ReadTask.Reads reads = new ReadTask.Reads(
                catalog, new ReadProperties(context, TableProperties.FROM_ATTRIBUTES), new PollMemory());
        long splitBytes = context.getProperty(SPLIT_SIZE).asDataSize(DataUnit.B).longValue();
        return run -> ReadTask.splits(run, reads, splitBytes);
    }

    @Override
    void verify(ProcessContext context, Verification verification, Map<String, String> attributes) {
        new ReadProperties(context, TableProperties.FROM_ATTRIBUTES).verify(verification, attributes);
    }
}
