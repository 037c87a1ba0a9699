package org.apache.nifi.processors.iceberg.flow.query;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.output.FragmentWriter;
import org.apache.nifi.processors.iceberg.flow.output.RowFeed;
import org.apache.nifi.processors.iceberg.flow.output.ScanAttributes;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** Runs one query, and commits each FlowFile of its result as it fills. */
final class QueryOutput {
    private static final long READ_AHEAD_BYTES = 4L << 20;

    private final Shared shared;
    private final Run run;
    private final NamedQuery query;
    private final String fragmentId = UUID.randomUUID().toString();
    private final long startedNanos;
    private long fragments;
    private long rows;

    /**
     * What the queries of one request have in common.
     *
     * @param request the transaction that holds the input
     */
    record Shared(
            Run run,
            QuerySettings settings,
            PinnedTables tables,
            List<QueryParameter> parameters,
            SqlClock clock,
            Transaction request,
            @Nullable FlowFile input) {}

    QueryOutput(Shared shared, NamedQuery query) {
        this.shared = shared;
        this.run = shared.run();
        this.query = query;
        startedNanos = run.workingNanos();
    }

    void deliver() {
        QuerySettings settings = shared.settings();
        ReadOptions read = run.readOptions(settings.output().vectorised(), this::check);
        QueryContext context =
                new QueryContext(shared.tables(), shared.parameters(), shared.clock(), settings.memory(), read, true);
        QueryResult result = run.workers().call(() -> query.sql().get().open(context), this::check);
        // The worker that reads the result closes it, and so gives its memory back, even if this thread has left.
        Source<RowFeed.Piece> pieces = run.workers()
                .readAhead(
                        Source.of(List.of(result)),
                        rowsOf -> rowsOf.map(RowFeed.Piece::of),
                        piece -> piece.rows().bytes(),
                        READ_AHEAD_BYTES,
                        this::check);
        try (RowFeed feed = new RowFeed(pieces)) {
            if (feed.peek() == null && !settings.includeEmptyResults()) {
                return;
            }
            Map<String, String> attributes = Attributes.inheritedFrom(shared.input());
            attributes.putAll(shared.tables().attributes());
            attributes.putAll(ScanAttributes.of(result.scans()));
            attributes.put(Attributes.QUERY, name());
            FragmentWriter writer = new FragmentWriter(
                    run, settings.output(), result.type(), attributes, name(), fragmentId, this::check);
            do {
                run.awaitRoom(query.relationship());
                emit(writer, feed);
            } while (feed.peek() != null);
        }
    }

    private void emit(FragmentWriter writer, RowFeed feed) {
        try (Transaction transaction = run.begin()) {
            FragmentWriter.Written written =
                    writer.write(transaction.session(), transaction.session().create(), feed);
            boolean last = feed.peek() == null;
            FlowFile flowFile = writer.number(
                    transaction, written, fragments, last ? OptionalLong.of(fragments + 1) : OptionalLong.empty());
            FlowFile input = shared.input();
            if (last && input != null) {
                // The last FlowFile is committed with the input, so a request that is put back has completed no result.
                FlowFile child = shared.request().adopt(transaction, flowFile, input);
                shared.request()
                        .session()
                        .getProvenanceReporter()
                        .fetch(child, shared.tables().location());
                shared.request().session().transfer(child, query.relationship());
            } else {
                transaction
                        .session()
                        .getProvenanceReporter()
                        .receive(flowFile, shared.tables().location());
                transaction.session().transfer(flowFile, query.relationship());
                transaction.commit();
            }
            fragments++;
            rows += written.rows();
        }
    }

    /** What a failure says of the result. */
    Map<String, String> unfinished() {
        return Map.of(
                Attributes.QUERY,
                name(),
                Attributes.FRAGMENT_ID,
                fragmentId,
                Attributes.ROWS_DELIVERED,
                Long.toString(rows));
    }

    private String name() {
        return query.relationship().getName();
    }

    private void check() {
        run.check();
        Duration timeout = shared.settings().timeout();
        if (!timeout.isZero() && run.workingNanos() - startedNanos > timeout.toNanos()) {
            throw new IcebergReadException(
                    ErrorKind.TRANSIENT,
                    "The query timed out: it ran longer than its Query Timeout of %s seconds"
                            .formatted(BigDecimal.valueOf(timeout.toMillis(), 3)
                                    .stripTrailingZeros()
                                    .toPlainString()),
                    null);
        }
    }
}
