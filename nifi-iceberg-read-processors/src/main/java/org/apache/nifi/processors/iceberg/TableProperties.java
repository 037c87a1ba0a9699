package org.apache.nifi.processors.iceberg;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.kerberos.KerberosUserService;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.flow.run.LazyCatalog;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.name.TableNames;
import org.apache.nifi.processors.iceberg.name.TablePattern;
import org.apache.nifi.processors.iceberg.name.Times;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.jspecify.annotations.Nullable;

/** The properties that name a table and one of its snapshots. */
final class TableProperties {
    static final PropertyDescriptor CATALOG = new PropertyDescriptor.Builder()
            .name("catalog-service")
            .displayName("Catalog Service")
            .description("The catalog that holds the table: one of this bundle's catalog services, or a vendor's.")
            .identifiesControllerService(IcebergCatalogService.class)
            .required(true)
            .build();

    static final PropertyDescriptor KERBEROS = new PropertyDescriptor.Builder()
            .name("kerberos-user-service")
            .displayName("Kerberos User Service")
            .description(
                    "The Kerberos user for a Hive Metastore and for HDFS. It comes before the catalog service's own.")
            .identifiesControllerService(KerberosUserService.class)
            .build();

    private static final PropertyDescriptor TIME_ZONE = PropertyValues.property(
                    "sql-time-zone", "SQL Time Zone", PropertyValues::zone)
            .description(
                    "The zone of any time that names none, in SQL and in the time properties. The JVM's zone plays no part.")
            .required(true)
            .defaultValue("UTC")
            .build();

    /** For a processor that has no input. */
    static final TableProperties FIXED = new TableProperties(ExpressionLanguageScope.ENVIRONMENT);

    static final TableProperties FROM_ATTRIBUTES = new TableProperties(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES);

    private final PropertyDescriptor namespace;
    private final PropertyDescriptor table;
    private final PropertyDescriptor pattern;
    private final PropertyDescriptor snapshotId;
    private final PropertyDescriptor asOfTime;
    private final PropertyDescriptor ref;

    private TableProperties(ExpressionLanguageScope scope) {
        namespace = PropertyValues.property(
                        "catalog-namespace", "Namespace", scope, text -> TableNames.parse(text, "table"))
                .description(
                        "The table's namespace, or database. Dots separate its levels. Leave it empty if Table Name is written as db.table.")
                .build();
        table = PropertyValues.property("table-name", "Table Name", scope, text -> TableNames.parse("", text))
                .description(
                        "The table's name, alone or as db.table. Another letter case is accepted if only one table matches. Quote a name that has a dot in it.")
                .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
                .required(true)
                .build();
        pattern = PropertyValues.property("table-pattern", "Table Pattern", text -> TablePattern.parse("", text))
                .description(
                        "In place of Table Name: a regular expression that the whole names of the namespace's tables must match, in any letter case. Each table has a cursor of its own, and new tables are found while it runs.")
                .build();
        snapshotId = PropertyValues.property("snapshot-id", "Snapshot ID", scope, PropertyValues::snapshotId)
                .description("Reads this snapshot, in the schema that it was committed with.")
                .build();
        asOfTime = PropertyValues.property("as-of-time", "As Of Time", scope, text -> Times.parse(text, ZoneOffset.UTC))
                .description(
                        "Reads the snapshot that was current at this time: 2026-03-01, 2026-03-01 10:00, 2026-03-01T10:00:00+01:00 or epoch milliseconds.")
                .build();
        ref = PropertyValues.property("ref", "Branch or Tag", scope, name -> {})
                .description(
                        "Reads this branch, in the table's current schema, or this tag, in its snapshot's schema. The default is the main branch.")
                .build();
    }

    List<PropertyDescriptor> naming() {
        return List.of(CATALOG, namespace, table, KERBEROS);
    }

    /** Either the name or the pattern is needed. */
    List<PropertyDescriptor> namingOrMatching() {
        return List.of(
                CATALOG,
                namespace,
                new PropertyDescriptor.Builder()
                        .fromPropertyDescriptor(table)
                        .required(false)
                        .build(),
                pattern,
                KERBEROS);
    }

    boolean hasPattern(PropertyContext context) {
        return context.getProperty(pattern).isSet();
    }

    boolean hasName(PropertyContext context) {
        return context.getProperty(table).isSet();
    }

    boolean hasSnapshotId(PropertyContext context) {
        return PropertyValues.isSet(context, snapshotId);
    }

    @Nullable
    TablePattern pattern(ProcessContext context, Map<String, String> attributes) {
        return hasPattern(context)
                ? TablePattern.parse(
                        PropertyValues.text(context, namespace, attributes), PropertyValues.text(context, pattern))
                : null;
    }

    List<PropertyDescriptor> versioning() {
        return List.of(snapshotId, asOfTime, ref, TIME_ZONE);
    }

    /** For what only ever moves on with a branch or a tag. */
    List<PropertyDescriptor> following() {
        return List.of(ref, TIME_ZONE);
    }

    static LazyCatalog catalog(PropertyContext context, Map<String, String> overrides, Monitor monitor) {
        IcebergCatalogService service = context.getProperty(CATALOG).asControllerService(IcebergCatalogService.class);
        KerberosUserService user = context.getProperty(KERBEROS).asControllerService(KerberosUserService.class);
        return new LazyCatalog(cancellation -> IcebergCatalogFactory.open(
                IcebergCatalogFactory.settingsOf(service).withKerberos(user), overrides, cancellation, monitor));
    }

    TableIdentifier identifier(PropertyContext context) {
        return TableNames.parse(PropertyValues.text(context, namespace), PropertyValues.text(context, table));
    }

    TimeTravel ref(PropertyContext context) {
        String name = PropertyValues.text(context, ref);
        return name.isEmpty() ? new TimeTravel.Current() : new TimeTravel.Ref(name);
    }

    TableRequest table(ProcessContext context, Map<String, String> attributes) {
        return new TableRequest(
                PropertyValues.text(context, namespace, attributes), PropertyValues.text(context, table, attributes));
    }

    TimeTravel version(ProcessContext context, Map<String, String> attributes) {
        String id = PropertyValues.text(context, snapshotId, attributes);
        String time = PropertyValues.text(context, asOfTime, attributes);
        String name = PropertyValues.text(context, ref, attributes);
        if (!id.isEmpty()) {
            return new TimeTravel.SnapshotId(PropertyValues.snapshotId(id));
        }
        if (!time.isEmpty()) {
            return new TimeTravel.AsOf(PropertyValues.time(context, asOfTime, attributes, zone(context)));
        }
        return name.isEmpty() ? new TimeTravel.Current() : new TimeTravel.Ref(name);
    }

    @Nullable
    String volatileAsOfTime(ProcessContext context) {
        return PropertyValues.ifVolatile(context, asOfTime);
    }

    static ZoneId zone(PropertyContext context) {
        return PropertyValues.zone(PropertyValues.text(context, TIME_ZONE));
    }

    boolean pinsSnapshot(PropertyContext context) {
        return PropertyValues.isSet(context, snapshotId) || PropertyValues.isSet(context, asOfTime);
    }

    List<ValidationResult> validate(ValidationContext context) {
        return Stream.of(snapshotId, asOfTime, ref)
                                .filter(property -> PropertyValues.isSet(context, property))
                                .count()
                        > 1
                ? List.of(PropertyValues.problem(
                        "Snapshot ID", "at most one of Snapshot ID, As Of Time and Branch or Tag may be set"))
                : List.of();
    }
}
