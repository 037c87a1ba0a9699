package org.apache.nifi.processors.iceberg;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.table.FollowOptions;
import org.apache.nifi.processors.iceberg.flow.table.ReadRequest;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.name.TableLabels;
import org.apache.nifi.processors.iceberg.name.TablePattern;
import org.apache.nifi.processors.iceberg.name.Times;
import org.apache.nifi.processors.iceberg.plan.follow.GapPolicy;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.follow.Start;
import org.apache.nifi.processors.iceberg.property.AllowableValues;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.split.UpdateStyle;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.jspecify.annotations.Nullable;

/** The properties of a planned read, which GetIceberg and ListIcebergSplits share. */
final class ReadProperties implements ReadRequest {
    private static final AllowableValues<ReadMode> MODES = new AllowableValues<ReadMode>()
            .add("snapshot", "Snapshot", ReadMode.SNAPSHOT, "The whole table, each time that the processor runs.")
            .add(
                    "snapshot-on-change",
                    "Snapshot on Change",
                    ReadMode.SNAPSHOT_ON_CHANGE,
                    "The whole table, but only when its data has changed.")
            .add(
                    "new-rows",
                    "New Rows",
                    ReadMode.NEW_ROWS,
                    "Every row that a commit inserted, whatever its operation. Rows that a rewrite only carried over are not new.")
            .add(
                    "changes",
                    "Changes",
                    ReadMode.CHANGES,
                    "Each commit's net deletes, then its inserts, with the columns _change_type, _commit_snapshot_id and _commit_timestamp.");

    private static final AllowableValues<Function<ProcessContext, Start>> STARTS = new AllowableValues<
                    Function<ProcessContext, Start>>()
            .add("table", "Whole Table", context -> new Start.WholeTable(), "The table as it is, then what follows.")
            .add("latest", "Latest", context -> new Start.Latest(), "Only what follows the current snapshot.")
            .add(
                    "earliest",
                    "Earliest",
                    context -> new Start.Earliest(),
                    "All the rows of the oldest surviving snapshot, then each later commit.")
            .add("snapshot", "After Snapshot", ReadProperties::afterSnapshot, "The commits after Start Snapshot ID.")
            .add("time", "After Time", ReadProperties::afterTime, "The commits after Start Time.");

    private static final AllowableValues<GapPolicy> GAPS = new AllowableValues<GapPolicy>()
            .add("fail", "Fail", GapPolicy.FAIL, "Fails on each run, keeps the cursor, and says how to go on.")
            .add(
                    "reload",
                    "Reload",
                    GapPolicy.RELOAD,
                    "Emits the whole table again, marked, and follows it from there.")
            .add(
                    "skip",
                    "Skip",
                    GapPolicy.SKIP,
                    "Goes on with the commits after the gap, and marks the next output. What happened in the gap is lost.");

    private static final AllowableValues<UpdateStyle> UPDATES = new AllowableValues<UpdateStyle>()
            .add(
                    "delete-insert",
                    "Delete and Insert",
                    UpdateStyle.DELETE_AND_INSERT,
                    "A DELETE of the old row, and an INSERT of the new one. No key is needed.")
            .add(
                    "update",
                    "Update",
                    UpdateStyle.UPDATE,
                    "One UPDATE with the new values, as PutDatabaseRecord takes it.")
            .add(
                    "before-after",
                    "Before and After",
                    UpdateStyle.BEFORE_AND_AFTER,
                    "An UPDATE_BEFORE with the old values, then an UPDATE_AFTER with the new ones.");

    private static final PropertyDescriptor COLUMNS = PropertyValues.property("columns", "Columns", Columns::parse)
            .description(
                    "The columns to read, in output order, such as: id, address.city, \"a.b\". Empty or * means all. _file, _pos, _spec_id, _row_id and _last_updated_sequence_number can be named too.")
            .build();

    private static final PropertyDescriptor FILTER = PropertyValues.property("filter", "Filter", SqlCondition::parse)
            .description(
                    "A SQL condition, as after WHERE. Only the rows for which it is true are emitted, and files that cannot hold any are not read.")
            .build();

    private static final PropertyDescriptor READ_MODE = MODES.property("read-mode", "Read Mode")
            .description(
                    "What each run emits. All modes but Snapshot follow the table, with a cursor in the processor's state.")
            .build();

    private static final PropertyDescriptor START_FROM = following(STARTS.property("start-from", "Start From"))
            .description("Where to begin when there is no cursor.")
            .build();

    private static final PropertyDescriptor START_SNAPSHOT_ID = PropertyValues.property(
                    "start-snapshot-id", "Start Snapshot ID", PropertyValues::snapshotId)
            .description("The last snapshot that is not emitted.")
            .required(true)
            .dependsOn(START_FROM, "snapshot")
            .build();

    private static final PropertyDescriptor START_TIME = PropertyValues.property(
                    "start-time", "Start Time", text -> Times.parse(text, ZoneOffset.UTC))
            .description("Commits at or before this time are not emitted. It is written like As Of Time.")
            .required(true)
            .dependsOn(START_FROM, "time")
            .build();

    private static final PropertyDescriptor ON_HISTORY_GAP = following(
                    GAPS.property("on-history-gap", "On History Gap"))
            .description(
                    "What to do when the table no longer leads on from the cursor: snapshots have expired, the table was rolled back or recreated, or a setting that defines the read has changed.")
            .build();

    private static final PropertyDescriptor MAX_SNAPSHOTS = PropertyValues.property(
                    "max-snapshots-per-trigger", "Max Snapshots per Trigger", PropertyValues::count)
            .description("The most commits to emit in one run. Empty or 0 means all that are there.")
            .dependsOn(READ_MODE, "new-rows", "changes")
            .build();

    private static final PropertyDescriptor UPDATE_STYLE = UPDATES.property("updates", "Updates")
            .description("What a delete and an insert of one key in one commit become.")
            .dependsOn(READ_MODE, "changes")
            .build();

    private static final PropertyDescriptor KEY_COLUMNS = PropertyValues.property(
                    "key-columns", "Key Columns", Columns::parse)
            .description(
                    "The columns that identify a row. The default is the table's identifier fields, or else _row_id in a version 3 table.")
            .dependsOn(UPDATE_STYLE, "update", "before-after")
            .build();

    private static final AllowableValues<Boolean> SPANS = new AllowableValues<Boolean>()
            .add("commit", "Commit", false, "Each commit's changes, in order.")
            .add(
                    "run",
                    "Run",
                    true,
                    "The net changes from the cursor to the newest snapshot, in one step. A delete and a later insert of one key become an update.");

    private static final PropertyDescriptor CHANGES_PER = SPANS.property("changes-per", "Changes per")
            .description("What one set of changes spans.")
            .dependsOn(READ_MODE, "changes")
            .build();

    private static final AllowableValues<Boolean> SCHEMA_CHANGES = new AllowableValues<Boolean>()
            .add("continue", "Continue", false, "Goes on, and describes the change in iceberg.schema.change.")
            .add(
                    "fail",
                    "Fail",
                    true,
                    "Holds the table before its first row in a schema that renames or drops a column, until that schema is in Accepted Schemas.");

    private static final PropertyDescriptor ON_SCHEMA_CHANGE = following(
                    SCHEMA_CHANGES.property("on-schema-change", "On Schema Change"))
            .description("What to do when a column that is read is renamed or dropped.")
            .build();

    private static final PropertyDescriptor ACCEPTED_SCHEMAS = PropertyValues.property(
                    "accepted-schemas", "Accepted Schemas", TableLabels::parse)
            .description(
                    "The schemas in which held tables may go on, as table:id, separated by commas. The failure names the entry to add.")
            .dependsOn(ON_SCHEMA_CHANGE, "fail")
            .build();

    private static final PropertyDescriptor RELOAD_TABLES = following(
                    PropertyValues.property("reload-tables", "Reload Tables", TableLabels::parse))
            .description(
                    "Tables to emit whole once more, separated by commas. An entry is obeyed once. To reload a table again, change a label after its name, as in orders:2.")
            .build();

    private final ProcessContext context;
    private final TableProperties tables;

    ReadProperties(ProcessContext context, TableProperties tables) {
        this.context = context;
        this.tables = tables;
    }

    private static PropertyDescriptor.Builder following(PropertyDescriptor.Builder property) {
        return property.dependsOn(READ_MODE, "snapshot-on-change", "new-rows", "changes");
    }

    static List<PropertyDescriptor> descriptors(TableProperties tables) {
        return Stream.of(
                        tables.namingOrMatching(),
                        List.of(
                                COLUMNS,
                                FILTER,
                                READ_MODE,
                                START_FROM,
                                START_SNAPSHOT_ID,
                                START_TIME,
                                ON_HISTORY_GAP,
                                ON_SCHEMA_CHANGE,
                                ACCEPTED_SCHEMAS,
                                RELOAD_TABLES,
                                MAX_SNAPSHOTS,
                                CHANGES_PER,
                                UPDATE_STYLE,
                                KEY_COLUMNS),
                        tables.versioning())
                .flatMap(List::stream)
                .toList();
    }

    static List<ValidationResult> validate(ValidationContext context, TableProperties tables) {
        List<ValidationResult> problems = new ArrayList<>(tables.validate(context));
        if (MODES.of(context, READ_MODE) != ReadMode.SNAPSHOT && tables.pinsSnapshot(context)) {
            problems.add(PropertyValues.problem(
                    READ_MODE.getDisplayName(),
                    "a table cannot be followed at a fixed Snapshot ID or As Of Time. Use Start From"));
        }
        if (tables.hasName(context) == tables.hasPattern(context)) {
            problems.add(
                    PropertyValues.problem("Table Name", "exactly one of Table Name and Table Pattern must be set"));
        }
        boolean startsAtId = MODES.of(context, READ_MODE) != ReadMode.SNAPSHOT
                && "snapshot".equals(context.getProperty(START_FROM).getValue());
        if (tables.hasPattern(context) && (startsAtId || tables.hasSnapshotId(context))) {
            problems.add(PropertyValues.problem("Table Pattern", "a snapshot's ID belongs to one table. Use a time"));
        }
        return problems;
    }

    @Override
    public TableRequest table(Map<String, String> attributes) {
        return tables.table(context, attributes);
    }

    /** A property that the chosen mode hides counts as not set. */
    @Override
    public ReadSettings settings(Map<String, String> attributes) {
        ReadMode mode = MODES.of(context, READ_MODE);
        boolean follows = mode != ReadMode.SNAPSHOT;
        UpdateStyle updates =
                mode == ReadMode.CHANGES ? UPDATES.of(context, UPDATE_STYLE) : UpdateStyle.DELETE_AND_INSERT;
        return new ReadSettings(
                mode,
                tables.version(context, attributes),
                Columns.parse(PropertyValues.text(context, COLUMNS)),
                PropertyValues.text(context, FILTER),
                TableProperties.zone(context),
                follows ? STARTS.of(context, START_FROM).apply(context) : new Start.WholeTable(),
                follows ? GAPS.of(context, ON_HISTORY_GAP) : GapPolicy.FAIL,
                updates,
                Columns.parse(
                        updates == UpdateStyle.DELETE_AND_INSERT ? "" : PropertyValues.text(context, KEY_COLUMNS)),
                mode == ReadMode.CHANGES && SPANS.of(context, CHANGES_PER),
                new ReadSettings.Volatile(
                        PropertyValues.ifVolatile(context, FILTER),
                        tables.volatileAsOfTime(context),
                        PropertyValues.ifVolatile(context, START_TIME)),
                SqlCondition::meaningOf);
    }

    @Override
    public @Nullable TablePattern pattern(Map<String, String> attributes) {
        return tables.pattern(context, attributes);
    }

    @Override
    public FollowOptions options() {
        String text = MODES.of(context, READ_MODE).readsCommits() ? PropertyValues.text(context, MAX_SNAPSHOTS) : "";
        int most = text.isEmpty() ? 0 : PropertyValues.count(text);
        boolean follows = MODES.of(context, READ_MODE) != ReadMode.SNAPSHOT;
        return new FollowOptions(
                most == 0 ? Long.MAX_VALUE : most,
                follows && SCHEMA_CHANGES.of(context, ON_SCHEMA_CHANGE)
                        ? TableLabels.parse(PropertyValues.text(context, ACCEPTED_SCHEMAS))
                        : null,
                TableLabels.parse(follows ? PropertyValues.text(context, RELOAD_TABLES) : ""));
    }

    void verify(Verification verification, Map<String, String> attributes) {
        TablePattern pattern = pattern(attributes);
        if (pattern == null) {
            verification.tableLoads(() -> table(attributes), () -> tables.version(context, attributes));
        } else {
            verification.tablesMatch(pattern, () -> tables.version(context, attributes));
        }
        verification.readBinds(() -> settings(attributes));
        verification.dataFileOpens();
        if (MODES.of(context, READ_MODE) != ReadMode.SNAPSHOT) {
            verification.cursorsLeadOn(context, () -> settings(attributes), () -> table(attributes));
        }
    }

    private static Start afterSnapshot(PropertyContext context) {
        return new Start.AfterSnapshot(PropertyValues.snapshotId(PropertyValues.text(context, START_SNAPSHOT_ID)));
    }

    private static Start afterTime(ProcessContext context) {
        return new Start.AfterTime(PropertyValues.time(context, START_TIME, Map.of(), TableProperties.zone(context)));
    }
}
