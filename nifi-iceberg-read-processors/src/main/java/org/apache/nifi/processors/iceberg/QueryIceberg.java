package org.apache.nifi.processors.iceberg;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicProperties;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.DynamicRelationship;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.ReadsAttributes;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnAdded;
import org.apache.nifi.annotation.lifecycle.OnRemoved;
import org.apache.nifi.annotation.lifecycle.OnUnscheduled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.query.NamedQuery;
import org.apache.nifi.processors.iceberg.flow.query.QuerySettings;
import org.apache.nifi.processors.iceberg.flow.query.QueryTask;
import org.apache.nifi.processors.iceberg.flow.query.WarmUp;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.jspecify.annotations.Nullable;

@Tags({"iceberg", "table", "lakehouse", "sql", "query", "select", "filter", "aggregate", "join", "calcite", "record"})
@CapabilityDescription(
        "Runs SQL on Apache Iceberg tables, and skips the files that cannot match. Each dynamic property is a SELECT whose rows go to the relationship of that name. The queries of one run see one snapshot of each table, and one that fails costs the others nothing. Without input it runs on the primary node alone. With input it runs on every node, once for each FlowFile, whose attributes can name the table and give the parameters.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@DefaultSchedule(period = "1 min")
@SupportsSensitiveDynamicProperties
@DynamicProperties({
    @DynamicProperty(
            name = "The name of a relationship",
            value = "A SELECT",
            description =
                    "The query's rows go to this relationship. A table is named t in the processor's namespace, or ns.t. THIS_TABLE is the table in Table Name, and FLOWFILE holds the input's records. Values from attributes are bound to question marks, and never become SQL text.",
            expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT),
    @DynamicProperty(
            name = "catalog. and then a catalog property, such as catalog.s3.endpoint",
            value = Descriptions.OVERRIDE_VALUE,
            description = Descriptions.OVERRIDE,
            expressionLanguageScope = ExpressionLanguageScope.ENVIRONMENT)
})
@DynamicRelationship(name = "The name of a query's property", description = "The rows of that query.")
@ReadsAttributes({
    @ReadsAttribute(
            attribute = "sql.args.N.value",
            description =
                    "The value of the Nth question mark, from 1. Without it, and with a type, the value is NULL. For IN (?) and = ANY(?) it can be a JSON array."),
    @ReadsAttribute(
            attribute = "sql.args.N.type",
            description =
                    "Its JDBC type, as a number or a name. Without it, the value is read as the type that the query expects."),
    @ReadsAttribute(
            attribute = "sql.args.N.format",
            description = "The pattern of a date or time, or the encoding of bytes: ascii, hex or base64.")
})
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.QUERY, description = "The name of the query."),
    @WritesAttribute(attribute = Attributes.RECORD_COUNT, description = Descriptions.RECORD_COUNT),
    @WritesAttribute(attribute = Attributes.MIME_TYPE, description = Descriptions.MIME_TYPE),
    @WritesAttribute(attribute = Attributes.FILENAME, description = Descriptions.FILENAME),
    @WritesAttribute(attribute = Attributes.NAMESPACE, description = Descriptions.NAMESPACE),
    @WritesAttribute(attribute = Attributes.TABLE, description = Descriptions.TABLE),
    @WritesAttribute(attribute = Attributes.SNAPSHOT_ID, description = Descriptions.SNAPSHOT_ID),
    @WritesAttribute(attribute = Attributes.FRAGMENT_ID, description = Descriptions.FRAGMENT_ID),
    @WritesAttribute(attribute = Attributes.FRAGMENT_INDEX, description = Descriptions.FRAGMENT_INDEX),
    @WritesAttribute(attribute = Attributes.FRAGMENT_COUNT, description = Descriptions.FRAGMENT_COUNT),
    @WritesAttribute(
            attribute = Attributes.SNAPSHOT_IDS,
            description = "A JSON object with the snapshot of each table that the run has read."),
    @WritesAttribute(attribute = Attributes.PUSHDOWN_FILTER, description = Descriptions.PUSHDOWN_FILTER),
    @WritesAttribute(attribute = Attributes.PUSHDOWN_COLUMNS, description = Descriptions.PUSHDOWN_COLUMNS),
    @WritesAttribute(attribute = Attributes.RESULT_FILES, description = Descriptions.RESULT_FILES),
    @WritesAttribute(attribute = Attributes.SKIPPED_FILES, description = Descriptions.SKIPPED_FILES),
    @WritesAttribute(attribute = Attributes.SKIPPED_MANIFESTS, description = Descriptions.SKIPPED_MANIFESTS),
    @WritesAttribute(attribute = Attributes.QUERY_ERROR, description = Descriptions.ERROR),
    @WritesAttribute(attribute = Attributes.ERROR_KIND, description = Descriptions.ERROR_KIND),
    @WritesAttribute(attribute = Attributes.ROWS_DELIVERED, description = Descriptions.ROWS_DELIVERED)
})
@UseCase(
        description = "Emit a report from a table on a schedule.",
        keywords = {"report", "aggregate"},
        configuration = """
                Set Catalog Service, Namespace and Table Name. Add a property named by_carrier with the value
                SELECT carrier_code, AVG(dep_delay) AS delay FROM flights WHERE flight_date = CURRENT_DATE - INTERVAL '1' DAY GROUP BY carrier_code
                """)
@UseCase(
        description = "Look rows up for each incoming FlowFile.",
        keywords = {"lookup", "parameters", "on demand"},
        configuration = """
                Add a property with the value SELECT * FROM flights WHERE carrier_code = ?, and give each FlowFile the attribute sql.args.1.value.
                Set the Run Schedule to 0 sec, so that a FlowFile which arrives at an idle processor does not wait for the next minute.
                """)
@UseCase(
        description = "Enrich the records of each incoming FlowFile from a table.",
        keywords = {"enrich", "join", "lookup"},
        configuration = """
                Set Record Reader, and add a property with the value
                SELECT f.*, a.name FROM FLOWFILE f LEFT JOIN airlines a ON a.carrier_code = f.carrier_code
                """)
@SeeAlso({GetIceberg.class, IcebergLookupService.class})
public final class QueryIceberg extends AbstractIcebergProcessor {
    private static final TableProperties TABLES = TableProperties.FROM_ATTRIBUTES;
    private static final Set<Relationship> FIXED_RELATIONSHIPS = Set.of(Relationships.ORIGINAL, Relationships.FAILURE);
    private static final List<PropertyDescriptor> PROPERTIES = Stream.of(
                    TABLES.naming(), TABLES.versioning(), OutputProperties.ALL, QueryProperties.ALL)
            .flatMap(List::stream)
            .toList();

    private final Set<Relationship> queryRelationships = ConcurrentHashMap.newKeySet();

    /** The queries of the last request, by their text. They keep their plans from one Run Once to the next. */
    private volatile Map<String, SqlQuery> parsed = Map.of();

    @OnAdded
    public void beginWarmUp() {
        WarmUp.beginFor(getLogger());
    }

    @OnUnscheduled
    @OnRemoved
    public void endWarmUp() {
        WarmUp.endFor(getLogger());
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        if (isCatalogOverride(name)) {
            return super.getSupportedDynamicPropertyDescriptor(name);
        }
        return PropertyValues.property(name, name, SqlQuery::parse)
                .description("A SELECT whose rows go to the relationship '%s'.".formatted(name))
                .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
                .dynamic(true)
                .build();
    }

    @Override
    boolean isCatalogOverride(String dynamicProperty) {
        return dynamicProperty.startsWith(CATALOG_PREFIX);
    }

    private boolean isQuery(PropertyDescriptor property) {
        return property.isDynamic() && !isCatalogOverride(property.getName());
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String oldValue, @Nullable String newValue) {
        if (isQuery(property) && newValue == null) {
            queryRelationships.remove(relationshipOf(property));
        } else if (isQuery(property)) {
            queryRelationships.add(relationshipOf(property));
        }
    }

    private static Relationship relationshipOf(PropertyDescriptor query) {
        return new Relationship.Builder()
                .name(query.getName())
                .description("The rows of the query '%s'.".formatted(query.getName()))
                .build();
    }

    @Override
    public Set<Relationship> getRelationships() {
        Set<Relationship> relationships = new HashSet<>(FIXED_RELATIONSHIPS);
        relationships.addAll(queryRelationships);
        return relationships;
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        List<ValidationResult> problems = new ArrayList<>(TABLES.validate(context));
        List<PropertyDescriptor> queries = queriesAmong(context.getProperties());
        if (queries.isEmpty()) {
            problems.add(PropertyValues.problem(
                    "Queries",
                    "there is none. Add a property whose name is a relationship and whose value is a SELECT"));
        }
        queries.stream()
                .filter(query -> FIXED_RELATIONSHIPS.contains(relationshipOf(query)))
                .forEach(query -> problems.add(
                        PropertyValues.problem(query.getName(), "a query cannot take the name of this relationship")));
        return problems;
    }

    private List<PropertyDescriptor> queriesAmong(Map<PropertyDescriptor, String> properties) {
        return properties.keySet().stream()
                .filter(property -> isQuery(property) && properties.get(property) != null)
                .sorted()
                .toList();
    }

    /** They are evaluated for each request, since their Expression Language may name the current time. */
    private List<NamedQuery> queries(ProcessContext context) {
        Map<String, SqlQuery> earlier = parsed;
        Map<String, SqlQuery> current = new ConcurrentHashMap<>();
        List<NamedQuery> queries = new ArrayList<>();
        for (PropertyDescriptor property : queriesAmong(context.getProperties())) {
            String text = PropertyValues.text(context, property);
            Optional.ofNullable(earlier.get(text)).ifPresent(same -> current.put(text, same));
            queries.add(new NamedQuery(relationshipOf(property), () -> current.computeIfAbsent(text, SqlQuery::parse)));
        }
        parsed = current;
        return queries;
    }

    @Override
    Function<Run, Task> prepare(ProcessContext context, OpenCatalog catalog) {
        QuerySettings limits = QueryProperties.of(context);
        QueryTask.Request request = new QueryTask.Request(
                attributes -> TABLES.table(context, attributes),
                attributes -> TABLES.version(context, attributes),
                () -> queries(context));
        return run -> QueryTask.of(run, catalog, limits, request);
    }

    @Override
    void verify(ProcessContext context, Verification verification, Map<String, String> attributes) {
        Supplier<TableRequest> table = () -> TABLES.table(context, attributes);
        verification.tableLoads(table, () -> TABLES.version(context, attributes));
        verification.queriesBind(table, queries(context), QueryProperties.of(context), attributes);
        verification.dataFileOpens();
    }
}
