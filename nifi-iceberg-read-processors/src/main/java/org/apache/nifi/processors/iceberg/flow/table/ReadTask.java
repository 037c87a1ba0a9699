package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.InputQueue;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.CursorBook;
import org.apache.nifi.processors.iceberg.flow.state.CursorStore;
import org.apache.nifi.processors.iceberg.name.TablePattern;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.jspecify.annotations.Nullable;

/** What GetIceberg and ListIcebergSplits do for one request. */
public final class ReadTask implements Task {
    private static final String SUBJECT = "the read";

    private final Run run;
    private final Reads reads;
    private final Transaction transaction;
    private final @Nullable FlowFile input;
    private final Function<Boolean, Delivery> deliveries;
    private TableRequest table = TableRequest.UNKNOWN;
    private @Nullable RequestReader reader;
    private boolean more;

    /** What all the reads of a processor share, from its start to its stop. */
    public record Reads(OpenCatalog catalog, ReadRequest request, PollMemory memory) {}

    /** @param deliveries is told whether a cursor is kept */
    private ReadTask(
            Run run,
            Reads reads,
            Transaction transaction,
            @Nullable FlowFile input,
            Function<Boolean, Delivery> deliveries) {
        this.run = run;
        this.reads = reads;
        this.transaction = transaction;
        this.input = input;
        this.deliveries = deliveries;
    }

    public static Task rows(Run run, Reads reads, OutputSettings output) {
        return InputQueue.none(
                run,
                (transaction, input) ->
                        new ReadTask(run, reads, transaction, null, kept -> new RowDelivery(run, output)));
    }

    public static Task splits(Run run, Reads reads, long splitBytes) {
        return InputQueue.drain(
                run,
                (transaction, input) -> new ReadTask(
                        run,
                        reads,
                        transaction,
                        input,
                        kept -> new SplitDelivery(run, splitBytes, kept ? null : transaction, input)));
    }

    @Override
    public @Nullable Relationship advance() {
        // One table's failures must not hold up the other tables.
        if (reader == null
                && input == null
                && ((!run.hasRoom(Relationships.FAILURE) && reads.request().pattern(Map.of()) == null)
                        || !run.backoff().isDue(SUBJECT))) {
            run.context().yield();
            return null;
        }
        // Before the table is loaded, so that a long wait does not end in a stale snapshot.
        if (reader == null && !run.hasRoom(Relationships.SUCCESS)) {
            return Relationships.SUCCESS;
        }
        IcebergReadException failure = run.attempt(() -> {
            reader = reader == null ? open() : reader;
            more = reader.advance();
        });
        if (failure == null && more) {
            return Relationships.SUCCESS;
        }
        if (reader != null) {
            reader.noteLag();
        }
        if (input == null) {
            run.backoff().note(SUBJECT, failure != null);
            if (failure != null || (reader != null && reader.foundNothing())) {
                run.context().yield();
            }
        }
        if (failure != null) {
            fail(failure);
        } else if (input != null) {
            transaction.pass(input, Relationships.ORIGINAL);
        }
        return null;
    }

    private RequestReader open() {
        Map<String, String> attributes = input == null ? Map.of() : input.getAttributes();
        table = reads.request().table(attributes);
        ReadSettings settings = reads.request().settings(attributes);
        TablePattern pattern = reads.request().pattern(attributes);
        boolean kept = input == null || pattern != null || settings.mode() != ReadMode.SNAPSHOT;
        if (kept && input != null) {
            if (!run.hasPrimaryRole()) {
                throw IcebergReadException.configuration(
                        "Only the primary node may move the cursors, and this FlowFile is on another. Send it to the primary node, or use the Read Mode 'snapshot' with a Table Name");
            }
            run.requirePrimaryRole();
        }
        ReadJob job = new ReadJob(
                run, reads.catalog(), settings, reads.request().options(), deliveries.apply(kept), reads.memory());
        if (pattern != null) {
            return new NamespaceReader(job, pattern);
        }
        TableIdentifier name = table.identifier();
        CursorStore store = input == null
                ? CursorStore.open(run.context())
                : kept ? new CursorBook(run.context()).storeOf(name.toString()) : CursorStore.none();
        return new TableReader(job, name, store, null);
    }

    private void fail(IcebergReadException failure) {
        run.report("Cannot read " + table, failure);
        Map<String, String> diagnosis = table.diagnosis(Attributes.READ_ERROR, failure);
        if (reader != null) {
            diagnosis.putAll(reader.unfinished());
        }
        transaction.fail(input, diagnosis, Relationships.FAILURE);
    }

    @Override
    public void whilePaused() {
        // Whatever is wrong is reported when the read goes on.
        run.attempt(() -> {
            if (input == null && reads.request().settings(Map.of()).mode() != ReadMode.SNAPSHOT) {
                try {
                    (reader == null ? open() : reader).noteLagAfresh();
                } finally {
                    giveWay(() -> true);
                }
            }
        });
    }

    @Override
    public void giveWay(BooleanSupplier wanted) {
        try {
            close();
        } finally {
            run.release();
        }
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.unload();
        }
    }
}
