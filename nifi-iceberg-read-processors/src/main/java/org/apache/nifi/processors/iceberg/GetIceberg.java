package org.apache.nifi.processors.iceberg;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.PrimaryNodeOnly;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.TriggerWhenAnyDestinationAvailable;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.flow.table.PollMemory;
import org.apache.nifi.processors.iceberg.flow.table.ReadTask;

@Tags({
    "iceberg",
    "table",
    "lakehouse",
    "parquet",
    "orc",
    "avro",
    "record",
    "source",
    "get",
    "cdc",
    "changes",
    "time travel"
})
@CapabilityDescription(
        "Reads an Apache Iceberg table, or many of a namespace, into FlowFiles: all of it at any point in its history, or each commit's new rows or row-level changes. Deletes and schema changes are applied exactly. A read stays on one snapshot, runs in bounded memory, and goes on from where it stood after back pressure, a stop or a restart.")
@InputRequirement(InputRequirement.Requirement.INPUT_FORBIDDEN)
@PrimaryNodeOnly
@TriggerSerially
// Started at a full queue, it would otherwise miss its trigger, and a paused read would wait for the next one.
@TriggerWhenAnyDestinationAvailable
@DefaultSchedule(period = "1 min")
@Stateful(scopes = Scope.CLUSTER, description = Descriptions.STATE)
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
    @WritesAttribute(attribute = Attributes.SNAPSHOT_ID, description = Descriptions.SNAPSHOT_ID),
    @WritesAttribute(attribute = Attributes.SCHEMA_ID, description = Descriptions.SCHEMA_ID),
    @WritesAttribute(attribute = Attributes.KEY_COLUMNS, description = Descriptions.KEY_COLUMNS),
    @WritesAttribute(attribute = Attributes.SCHEMA_CHANGE, description = Descriptions.SCHEMA_CHANGE),
    @WritesAttribute(attribute = Attributes.TABLE_DROPPED, description = Descriptions.TABLE_DROPPED),
    @WritesAttribute(attribute = Attributes.FRAGMENT_ID, description = Descriptions.FRAGMENT_ID),
    @WritesAttribute(attribute = Attributes.FRAGMENT_INDEX, description = Descriptions.FRAGMENT_INDEX),
    @WritesAttribute(attribute = Attributes.FRAGMENT_COUNT, description = Descriptions.FRAGMENT_COUNT),
    @WritesAttribute(attribute = Attributes.PUSHDOWN_FILTER, description = Descriptions.PUSHDOWN_FILTER),
    @WritesAttribute(attribute = Attributes.PUSHDOWN_COLUMNS, description = Descriptions.PUSHDOWN_COLUMNS),
    @WritesAttribute(attribute = Attributes.RESULT_FILES, description = Descriptions.RESULT_FILES),
    @WritesAttribute(attribute = Attributes.SKIPPED_FILES, description = Descriptions.SKIPPED_FILES),
    @WritesAttribute(attribute = Attributes.SKIPPED_MANIFESTS, description = Descriptions.SKIPPED_MANIFESTS),
    @WritesAttribute(attribute = Attributes.SNAPSHOTS_BEHIND, description = Descriptions.SNAPSHOTS_BEHIND),
    @WritesAttribute(attribute = Attributes.HISTORY_GAP, description = Descriptions.HISTORY_GAP),
    @WritesAttribute(attribute = Attributes.HISTORY_GAP_REASON, description = Descriptions.HISTORY_GAP_REASON),
    @WritesAttribute(attribute = Attributes.READ_ERROR, description = Descriptions.ERROR),
    @WritesAttribute(attribute = Attributes.ERROR_KIND, description = Descriptions.ERROR_KIND),
    @WritesAttribute(attribute = Attributes.ROWS_DELIVERED, description = Descriptions.ROWS_DELIVERED)
})
@UseCase(
        description = "Export a table once.",
        keywords = {"export", "snapshot"},
        configuration = """
                Set Catalog Service, Namespace and Table Name. Set Output Format to JSON Lines, CSV, Avro or Parquet, or choose a Record Writer.
                Use Run Once: one run delivers the whole table. A processor that is started reads it again each time its schedule comes round.
                """)
@UseCase(
        description = "Send each new row of a table to Kafka.",
        keywords = {"incremental", "stream"},
        configuration = """
                Set Read Mode to New Rows, and Start From to Whole Table or Latest. Set the Run Schedule to how often the table should be polled.
                """)
@UseCase(
        description = "Mirror a table into a database.",
        keywords = {"cdc", "mirror", "upsert"},
        configuration = """
                Set Read Mode to Changes and Updates to Update. Name Key Columns if the table has no identifier fields.
                In PutDatabaseRecord, set Statement Type to Use Record Path, and Statement Type Record Path to /_change_type.
                Give the connection the FirstInFirstOutPrioritizer, so that the commits stay in order.
                """)
@SeeAlso({QueryIceberg.class, ListIcebergSplits.class})
public final class GetIceberg extends AbstractIcebergProcessor {
    private static final List<PropertyDescriptor> PROPERTIES = Stream.concat(
                    ReadProperties.descriptors(TableProperties.FIXED).stream(), OutputProperties.ALL.stream())
            .toList();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(Relationships.SUCCESS, Relationships.FAILURE);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return ReadProperties.validate(context, TableProperties.FIXED);
    }

    @Override
    Function<Run, Task> prepare(ProcessContext context, OpenCatalog catalog) {
        ReadTask.Reads reads =
                new ReadTask.Reads(catalog, new ReadProperties(context, TableProperties.FIXED), new PollMemory());
        OutputSettings output = OutputProperties.of(context);
        return run -> ReadTask.rows(run, reads, output);
    }

    @Override
    void verify(ProcessContext context, Verification verification, Map<String, String> attributes) {
        new ReadProperties(context, TableProperties.FIXED).verify(verification, attributes);
    }
}
