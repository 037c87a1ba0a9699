package org.apache.nifi.processors.iceberg.flow.query;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.InputQueue;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.jspecify.annotations.Nullable;

/** What QueryIceberg does for one request. */
public final class QueryTask implements Task {
    private static final String ALL_QUERIES = "";

    private final Run run;
    private final OpenCatalog catalog;
    private final QuerySettings settings;
    private final Request request;
    private final Transaction transaction;
    private final @Nullable FlowFile input;
    private final Deque<NamedQuery> waiting = new ArrayDeque<>();
    private final List<Map<String, String>> failures = new ArrayList<>();
    private TableRequest table = TableRequest.UNKNOWN;
    private QueryOutput.@Nullable Shared shared;
    private @Nullable QueryOutput current;
    private boolean more;

    /** The table that the processor's properties name, given the attributes of an input FlowFile or none. */
    public record Request(
            Function<Map<String, String>, TableRequest> table,
            Function<Map<String, String>, TimeTravel> version,
            Supplier<List<NamedQuery>> queries) {}

    private QueryTask(
            Run run,
            OpenCatalog catalog,
            QuerySettings settings,
            Request request,
            Transaction transaction,
            @Nullable FlowFile input) {
        this.run = run;
        this.catalog = catalog;
        this.settings = settings;
        this.request = request;
        this.transaction = transaction;
        this.input = input;
    }

    public static Task of(Run run, OpenCatalog catalog, QuerySettings settings, Request request) {
        return InputQueue.drain(
                run, (transaction, input) -> new QueryTask(run, catalog, settings, request, transaction, input));
    }

    @Override
    public @Nullable Relationship advance() {
        QueryOutput output = current;
        if (output == null) {
            begin();
        } else {
            IcebergReadException failure = run.attempt(() -> more = output.advance());
            if (failure == null && more) {
                return output.relationship();
            }
            close();
            end(output, failure);
        }
        if (shared == null || waiting.isEmpty()) {
            route();
            return null;
        }
        current = new QueryOutput(shared, waiting.remove());
        return current.relationship();
    }

    private boolean isDue(String subject) {
        return input != null || run.backoff().isDue(subject);
    }

    private void begin() {
        if (!isDue(ALL_QUERIES)) {
            run.context().yield();
            return;
        }
        Map<String, String> attributes = input == null ? Map.of() : input.getAttributes();
        IcebergReadException failure = run.attempt(() -> {
            request.queries().get().stream()
                    .filter(query -> isDue(query.relationship().getName()))
                    .forEach(waiting::add);
            if (waiting.isEmpty()) {
                run.context().yield();
                return;
            }
            table = request.table().apply(attributes);
            TableIdentifier name = table.identifier();
            TimeTravel version = request.version().apply(attributes);
            Table main = run.loadFor(input, catalog, name);
            RecordReaderFactory reader = settings.reader();
            PinnedTables tables = new PinnedTables(
                    catalog,
                    other -> run.loadFor(input, catalog, other),
                    name,
                    // Any other version may have to ask the catalog for more snapshots.
                    version instanceof TimeTravel.Current ? version.pin(main) : run.call(() -> version.pin(main)),
                    input == null || reader == null
                            ? null
                            : InputTable.read(run, transaction.session(), input, reader));
            shared = new QueryOutput.Shared(
                    run,
                    settings,
                    tables,
                    QueryParameters.of(attributes),
                    new SqlClock(settings.zone(), Instant.now()),
                    transaction,
                    input);
        });
        run.backoff().note(ALL_QUERIES, failure != null && input == null);
        if (failure != null) {
            run.report("Cannot query " + table, failure);
            failures.add(table.diagnosis(Attributes.QUERY_ERROR, failure));
            failures.getLast()
                    .put(
                            Attributes.QUERY,
                            waiting.stream()
                                    .map(query -> query.relationship().getName())
                                    .collect(Collectors.joining(",")));
        }
    }

    private void end(QueryOutput output, @Nullable IcebergReadException failure) {
        String name = output.relationship().getName();
        run.backoff().note(name, failure != null && input == null);
        if (failure != null) {
            run.report("Query '%s' on %s failed".formatted(name, table), failure);
            failures.add(table.diagnosis(Attributes.QUERY_ERROR, failure));
            failures.getLast().putAll(output.unfinished());
        }
    }

    @Override
    public boolean isRestartable() {
        return false;
    }

    @Override
    public void giveWay(BooleanSupplier wanted) {
        if (current == null || current.giveWay(wanted)) {
            run.resources().memory().leave();
        }
    }

    @Override
    public void close() {
        QueryOutput ended = current;
        current = null;
        if (ended != null) {
            ended.close();
        }
    }

    /** Each failing query has a FlowFile of its own: the input for the last, and a copy of it for any other. */
    private void route() {
        for (int index = 0; index < failures.size(); index++) {
            boolean copy = input != null && index < failures.size() - 1;
            transaction.fail(
                    copy ? transaction.session().clone(input) : input, failures.get(index), Relationships.FAILURE);
        }
        if (input == null && !failures.isEmpty()) {
            run.context().yield();
        } else if (input != null && failures.isEmpty()) {
            transaction.pass(input, Relationships.ORIGINAL);
        }
    }
}
