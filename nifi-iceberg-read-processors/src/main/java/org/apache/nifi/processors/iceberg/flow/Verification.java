package org.apache.nifi.processors.iceberg.flow;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.query.NamedQuery;
import org.apache.nifi.processors.iceberg.flow.query.PinnedTables;
import org.apache.nifi.processors.iceberg.flow.query.QueryParameters;
import org.apache.nifi.processors.iceberg.flow.query.QuerySettings;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.state.CursorBook;
import org.apache.nifi.processors.iceberg.flow.state.CursorStore;
import org.apache.nifi.processors.iceberg.flow.table.BoundRead;
import org.apache.nifi.processors.iceberg.lookup.LookupTable;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.name.TablePattern;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.plan.scan.ScanPlan;
import org.apache.nifi.processors.iceberg.plan.scan.SnapshotPlanner;
import org.apache.nifi.processors.iceberg.read.SliceReader;
import org.apache.nifi.processors.iceberg.read.file.ReadCounters;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** The steps of a processor's Verify. After one that fails, the rest are skipped. */
public final class Verification implements AutoCloseable {
    private final OpenCatalog catalog;
    private final Resources resources =
            Resources.open(1, MemoryBudget.shared(), SpillFolder.shared(), Cancellation.NEVER, Monitor.NONE);
    private final List<ConfigVerificationResult> results = new ArrayList<>();
    private boolean failed;
    private List<TableIdentifier> matching = List.of();
    private @Nullable PinnedTable table;

    public Verification(OpenCatalog catalog) {
        this.catalog = catalog;
    }

    public void catalogAnswers() {
        step("Connect to the catalog", () -> {
            catalog.probe();
            return "The catalog answers";
        });
    }

    public void tableLoads(Supplier<TableRequest> name, Supplier<TimeTravel> version) {
        step("Load the table", () -> {
            TableRequest request = name.get();
            table = version.get().pin(catalog.load(request.identifier()));
            Snapshot snapshot = table.snapshot();
            return "Loaded %s, %s"
                    .formatted(
                            request,
                            snapshot == null ? "which has no snapshot" : "at snapshot " + snapshot.snapshotId());
        });
    }

    /** Goes on with the first table that matches. */
    public void tablesMatch(TablePattern pattern, Supplier<TimeTravel> version) {
        step("Load the table", () -> {
            matching = catalog.list(pattern.namespace()).stream()
                    .filter(name -> pattern.matches(name.name()))
                    .toList();
            for (TableIdentifier name : matching) {
                Optional<Table> found = catalog.find(
                        name, new Revision(null), resources.memory().essential("the metadata of table " + name));
                if (found.isPresent()) {
                    table = version.get().pin(found.get());
                    return "%d names match. Loaded %s".formatted(matching.size(), name);
                }
            }
            throw IcebergReadException.configuration(
                    "No Iceberg table in '%s' matches the Table Pattern".formatted(pattern.namespace()));
        });
    }

    public void cursorsLeadOn(ProcessContext context, Supplier<ReadSettings> settings, Supplier<TableRequest> name) {
        step("Compare the cursor with the table", () -> {
            LagReport report = new LagReport(catalog, settings.get(), resources);
            if (!matching.isEmpty()) {
                return report.of(matching, new CursorBook(context));
            }
            CursorStore store = context.hasIncomingConnection() && context.hasNonLoopConnection()
                    ? new CursorBook(context).storeOf(name.get().identifier().toString())
                    : CursorStore.open(context);
            return report.of(Objects.requireNonNull(table).table(), store.load());
        });
    }

    public void readBinds(Supplier<ReadSettings> settings) {
        step("Bind the columns and the filter", () -> {
            PinnedTable pinned = Objects.requireNonNull(table);
            BoundRead read = BoundRead.of(
                    pinned.table(),
                    settings.get().specOf(new Step(null, null, pinned.schema().schemaId()), Instant.now()));
            try (SliceReader slices = new SliceReader(pinned, pinned.table().io(), readOptions())) {
                return "The output has the columns "
                        + namesOf(read.reader(slices, resources).outputType());
            }
        });
    }

    /** @param attributes those given to Verify, which supply the queries' parameters */
    public void queriesBind(
            Supplier<TableRequest> request,
            List<NamedQuery> queries,
            QuerySettings settings,
            Map<String, String> attributes) {
        for (NamedQuery query : queries) {
            step("Bind the query '%s'".formatted(query.relationship().getName()), () -> {
                if (settings.reader() != null
                        && query.sql().get().tableNames().stream().anyMatch(PinnedTables::namesInput)) {
                    return "It parses. It is bound when a FlowFile gives FLOWFILE its columns";
                }
                PinnedTables tables = new PinnedTables(
                        catalog, catalog::load, request.get().identifier(), Objects.requireNonNull(table), null);
                SqlClock clock = new SqlClock(settings.zone(), Instant.now());
                try (QueryResult result = query.sql()
                        .get()
                        .open(new QueryContext(
                                tables,
                                QueryParameters.of(attributes),
                                clock,
                                settings.memory(),
                                readOptions(),
                                true))) {
                    return "The result has the columns " + namesOf(result.type());
                }
            });
        }
    }

    public void lookupLoads(LookupTable copy) {
        AtomicReference<@Nullable String> repeated = new AtomicReference<>();
        step("Load the table", () -> {
            LookupTable.Summary loaded = copy.refresh();
            repeated.set(loaded.repeatedKey());
            return "Loaded %d rows of %s".formatted(loaded.rows(), loaded.snapshot());
        });
        step("Check the keys", () -> {
            if (repeated.get() != null) {
                throw IcebergReadException.data(
                        "The key %s has several rows, so looking it up fails".formatted(repeated.get()));
            }
            return "No key has two rows";
        });
    }

    public void dataFileOpens() {
        step("Open a data file", () -> {
            PinnedTable pinned = Objects.requireNonNull(table);
            try (ScanPlan plan = SnapshotPlanner.plan(pinned, Expressions.alwaysTrue(), Long.MAX_VALUE, resources);
                    Source<Split> splits = plan.splits();
                    SliceReader slices = new SliceReader(pinned, plan.io(), readOptions())) {
                if (!(splits.next() instanceof RowSplit split)) {
                    return "The table has no data file";
                }
                FileSlice slice = split.slices().getFirst();
                try (Source<Batch> rows = slices.open(slice, pinned.schema().asStruct(), null)) {
                    rows.next();
                }
                return "Read the first rows of " + slice.file().location();
            }
        });
    }

    private ReadOptions readOptions() {
        return new ReadOptions(true, resources, new ReadCounters());
    }

    private static String namesOf(Types.StructType type) {
        return type.fields().stream().map(Types.NestedField::name).collect(Collectors.joining(", "));
    }

    private void step(String name, Callable<String> check) {
        ConfigVerificationResult.Builder result = new ConfigVerificationResult.Builder().verificationStepName(name);
        try {
            if (failed) {
                result.outcome(ConfigVerificationResult.Outcome.SKIPPED).explanation("An earlier step failed");
            } else {
                result.explanation(resources.workers().call(check, Cancellation.NEVER))
                        .outcome(ConfigVerificationResult.Outcome.SUCCESSFUL);
            }
        } catch (RuntimeException | Error failure) {
            failed = true;
            result.outcome(ConfigVerificationResult.Outcome.FAILED)
                    .explanation(Failures.explain(failure).getMessage());
        }
        results.add(result.build());
    }

    public List<ConfigVerificationResult> results() {
        return List.copyOf(results);
    }

    @Override
    public void close() {
        try (catalog) {
            resources.close();
        }
    }
}
