package org.apache.nifi.processors.iceberg.flow.query;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.InputQueue;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.jspecify.annotations.Nullable;

/** What QueryIceberg does when it is triggered. */
public final class QueryTrigger {
    private final Run run;
    private final OpenCatalog catalog;
    private final QuerySettings settings;
    private final Clock clock;
    private TableRequest table = TableRequest.UNKNOWN;

    /** The table that the processor's properties name, given the attributes of an input FlowFile or none. */
    public record Request(
            Function<Map<String, String>, TableRequest> table,
            Function<Map<String, String>, TimeTravel> version,
            Supplier<List<NamedQuery>> queries) {}

    public QueryTrigger(Run run, OpenCatalog catalog, QuerySettings settings, Clock clock) {
        this.run = run;
        this.catalog = catalog;
        this.settings = settings;
        this.clock = clock;
    }

    public void answer(Request request) {
        InputQueue.drain(run, (transaction, input) -> answer(transaction, input, request));
    }

    private void answer(Transaction transaction, @Nullable FlowFile input, Request request) {
        Map<String, String> attributes = input == null ? Map.of() : input.getAttributes();
        table = TableRequest.UNKNOWN;
        List<Map<String, String>> failures = new ArrayList<>();
        List<NamedQuery> queries = new ArrayList<>();
        IcebergReadException failure = run.attempt(() -> {
            queries.addAll(request.queries().get());
            table = request.table().apply(attributes);
            TableIdentifier name = table.identifier();
            PinnedTables tables = run.call(
                    () -> new PinnedTables(catalog, name, request.version().apply(attributes)));
            QueryOutput.Shared shared = new QueryOutput.Shared(
                    run,
                    settings,
                    tables,
                    QueryParameters.of(attributes),
                    new SqlClock(settings.zone(), clock.instant()),
                    transaction,
                    input);
            for (NamedQuery query : queries) {
                QueryOutput output = new QueryOutput(shared, query);
                IcebergReadException own = run.attempt(output::deliver);
                if (own != null) {
                    run.report(
                            "Query '%s' on %s failed"
                                    .formatted(query.relationship().getName(), table),
                            own);
                    failures.add(table.diagnosis(Attributes.QUERY_ERROR, own));
                    failures.getLast().putAll(output.unfinished());
                }
            }
        });
        if (failure != null) {
            run.report("Cannot query " + table, failure);
            failures.add(table.diagnosis(Attributes.QUERY_ERROR, failure));
            failures.getLast()
                    .put(
                            Attributes.QUERY,
                            queries.stream()
                                    .map(query -> query.relationship().getName())
                                    .collect(Collectors.joining(",")));
        }
        route(transaction, input, failures);
    }

    /** Each failing query has a FlowFile of its own: the input for the last, and a copy of it for any other. */
    private void route(Transaction transaction, @Nullable FlowFile input, List<Map<String, String>> failures) {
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
