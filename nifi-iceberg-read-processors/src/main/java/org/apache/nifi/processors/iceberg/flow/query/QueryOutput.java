package org.apache.nifi.processors.iceberg.flow.query;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.output.FragmentWriter;
import org.apache.nifi.processors.iceberg.flow.output.RowFeed;
import org.apache.nifi.processors.iceberg.flow.output.ScanAttributes;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.memory.Sizes;
import org.apache.nifi.processors.iceberg.sql.context.QueryContext;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Runs one query, and commits each FlowFile of its result as it fills. */
final class QueryOutput implements AutoCloseable {

    private final Shared shared;
    private final Run run;
    private final NamedQuery query;
    private final String fragmentId = UUID.randomUUID().toString();
    private volatile long startedNanos;
    private long filesBefore;
    private long bytesBefore;
    private @Nullable ParkedResult result;
    private @Nullable RowFeed feed;
    private @Nullable FragmentWriter writer;
    private List<String> locations = List.of();
    private volatile long dataFiles;
    private long fragments;
    private volatile long rows;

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
    }

    Relationship relationship() {
        return query.relationship();
    }

    /** Emits the next FlowFile. Returns false after the last. */
    boolean advance() {
        run.admit();
        if (feed == null) {
            open();
        }
        RowFeed rowsLeft = Objects.requireNonNull(feed);
        if (fragments > 0 || rowsLeft.peek() != null || shared.settings().includeEmptyResults()) {
            emit(Objects.requireNonNull(writer), rowsLeft);
        }
        return rowsLeft.peek() != null;
    }

    private void open() {
        startedNanos = run.workingNanos();
        filesBefore = run.counters().files.sum();
        bytesBefore = run.counters().bytes.sum();
        run.watch(this::describe, this::checkTime);
        QuerySettings settings = shared.settings();
        QueryContext context = new QueryContext(
                shared.tables(),
                shared.parameters(),
                shared.clock(),
                settings.memory(),
                run.readOptions(settings.output().vectorised()),
                true);
        QueryResult opened = run.open(() -> query.sql().get().open(context));
        result = new ParkedResult(opened, run.resources().spills());
        feed = new RowFeed(result.map(RowFeed.Piece::of));
        dataFiles = opened.scans().stream()
                .mapToLong(scan -> scan.metrics().resultDataFiles())
                .sum();
        locations = opened.scans().isEmpty()
                ? List.of(shared.tables().location())
                : opened.scans().stream()
                        .map(scan -> scan.table().table().location())
                        .distinct()
                        .toList();
        Map<String, String> attributes = Attributes.inheritedFrom(shared.input());
        attributes.putAll(shared.tables().attributes());
        attributes.putAll(ScanAttributes.of(opened.scans()));
        attributes.put(Attributes.QUERY, name());
        writer = new FragmentWriter(run, settings.output(), opened.type(), attributes, name(), fragmentId);
    }

    private String describe() {
        return "Query '%s' has run for %d seconds. It has read %s in %d slices of its %d data files, and delivered %d rows"
                .formatted(
                        name(),
                        TimeUnit.NANOSECONDS.toSeconds(run.workingNanos() - startedNanos),
                        Sizes.inWords(run.counters().bytes.sum() - bytesBefore),
                        run.counters().files.sum() - filesBefore,
                        dataFiles,
                        rows);
    }

    /** Returns whether it holds no memory any more. */
    boolean giveWay(BooleanSupplier wanted) {
        if (result == null || feed == null) {
            return true;
        }
        RowFeed.Piece peeked = feed.takePeeked();
        if (peeked != null) {
            result.putBack((Batch) peeked.rows());
        }
        return result.park(wanted);
    }

    @Override
    public void close() {
        run.watch(null, Cancellation.NEVER);
        if (result != null) {
            result.close();
        }
    }

    /** The last FlowFile is committed with the input, so a request that is put back has completed no result. */
    private void emit(FragmentWriter writer, RowFeed feed) {
        FlowFile input = shared.input();
        rows = rows
                + (input != null && isLastBatch(feed.peek()) ? emitLast(writer, feed, input) : emitAny(writer, feed));
        fragments++;
    }

    private boolean isLastBatch(RowFeed.@Nullable Piece piece) {
        return piece == null
                || (piece.rows().size() <= shared.settings().output().mostRows()
                        && !Objects.requireNonNull(result).computeNext());
    }

    /** A FlowFile that is known to be the last is written as the input's child, which saves a copy and a commit. */
    private long emitLast(FragmentWriter writer, RowFeed feed, FlowFile input) {
        Transaction request = shared.request();
        FlowFile child = request.childOf(input);
        try {
            FragmentWriter.Written written = writer.write(request.session(), child, feed);
            transferChild(writer.number(request, written, fragments, OptionalLong.of(fragments + 1)));
            return written.rows();
        } catch (RuntimeException | Error failure) {
            request.session().remove(child);
            throw failure;
        }
    }

    private long emitAny(FragmentWriter writer, RowFeed feed) {
        try (Transaction transaction = run.begin()) {
            FragmentWriter.Written written =
                    writer.write(transaction.session(), transaction.session().create(), feed);
            boolean last = feed.peek() == null;
            FlowFile flowFile = writer.number(
                    transaction, written, fragments, last ? OptionalLong.of(fragments + 1) : OptionalLong.empty());
            FlowFile input = shared.input();
            if (last && input != null) {
                transferChild(shared.request().adopt(transaction, flowFile, input));
            } else {
                locations.forEach(location ->
                        transaction.session().getProvenanceReporter().receive(flowFile, location));
                transaction.session().transfer(flowFile, query.relationship());
                transaction.commit();
            }
            return written.rows();
        }
    }

    private void transferChild(FlowFile child) {
        ProcessSession session = shared.request().session();
        locations.forEach(location -> session.getProvenanceReporter().fetch(child, location));
        session.transfer(child, query.relationship());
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

    private void checkTime() {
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
