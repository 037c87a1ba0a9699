package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Map;
import java.util.function.BooleanSupplier;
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
import org.apache.nifi.processors.iceberg.flow.state.CursorStore;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.jspecify.annotations.Nullable;

/** What GetIceberg and ListIcebergSplits do for one request. */
public final class ReadTask implements Task {
    private static final String SUBJECT = "the read";

    private final Run run;
    private final OpenCatalog catalog;
    private final Request request;
    private final Transaction transaction;
    private final @Nullable FlowFile input;
    private final Delivery delivery;
    private TableRequest table = TableRequest.UNKNOWN;
    private @Nullable TableReader reader;
    private boolean more;

    /** What a processor's properties ask for, given the attributes of an input FlowFile or none. */
    public interface Request {
        TableRequest table(Map<String, String> attributes);

        ReadSettings settings(Map<String, String> attributes);

        long mostSnapshots();
    }

    private ReadTask(
            Run run,
            OpenCatalog catalog,
            Request request,
            Transaction transaction,
            @Nullable FlowFile input,
            Delivery delivery) {
        this.run = run;
        this.catalog = catalog;
        this.request = request;
        this.transaction = transaction;
        this.input = input;
        this.delivery = delivery;
    }

    public static Task rows(Run run, OpenCatalog catalog, Request request, OutputSettings output) {
        return InputQueue.none(
                run,
                (transaction, input) ->
                        new ReadTask(run, catalog, request, transaction, null, new RowDelivery(run, output)));
    }

    public static Task splits(Run run, OpenCatalog catalog, Request request, long splitBytes) {
        return InputQueue.drain(
                run,
                (transaction, input) -> new ReadTask(
                        run,
                        catalog,
                        request,
                        transaction,
                        input,
                        new SplitDelivery(run, splitBytes, transaction, input)));
    }

    @Override
    public @Nullable Relationship advance() {
        if (reader == null
                && input == null
                && (!run.hasRoom(Relationships.FAILURE) || !run.backoff().isDue(SUBJECT))) {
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

    private TableReader open() {
        Map<String, String> attributes = input == null ? Map.of() : input.getAttributes();
        table = request.table(attributes);
        ReadSettings settings = request.settings(attributes);
        if (input != null && settings.mode() != ReadMode.SNAPSHOT) {
            throw IcebergReadException.configuration(
                    "With an incoming connection, Read Mode must be 'snapshot', since no state is kept");
        }
        return new TableReader(
                run,
                catalog,
                table.identifier(),
                settings,
                input == null ? CursorStore.open(run) : CursorStore.none(),
                delivery,
                request.mostSnapshots());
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
