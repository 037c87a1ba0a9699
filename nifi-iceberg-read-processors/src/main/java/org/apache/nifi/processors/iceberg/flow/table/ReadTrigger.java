package org.apache.nifi.processors.iceberg.flow.table;

import java.time.Clock;
import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.InputQueue;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.TableRequest;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.CursorStore;
import org.apache.nifi.processors.iceberg.plan.follow.ReadMode;
import org.apache.nifi.processors.iceberg.plan.follow.ReadSettings;
import org.jspecify.annotations.Nullable;

/** What GetIceberg and ListIcebergSplits do when they are triggered. */
public final class ReadTrigger {
    private final Run run;
    private final OpenCatalog catalog;
    private final Clock clock;
    private TableRequest table = TableRequest.UNKNOWN;
    private @Nullable TableReader reader;

    /** What a processor's properties ask for, given the attributes of an input FlowFile or none. */
    public interface Request {
        TableRequest table(Map<String, String> attributes);

        ReadSettings settings(Map<String, String> attributes);

        long mostSnapshots();
    }

    public ReadTrigger(Run run, OpenCatalog catalog, Clock clock) {
        this.run = run;
        this.catalog = catalog;
        this.clock = clock;
    }

    public void emitRows(Request request, OutputSettings output) {
        run.requirePrimaryRole();
        if (!run.hasRoom(Relationships.FAILURE)) {
            run.context().yield();
            return;
        }
        // Before the table is loaded, so that a long wait does not end in a stale snapshot.
        run.awaitRoom(Relationships.SUCCESS);
        try (Transaction transaction = run.begin()) {
            read(transaction, null, request, new RowDelivery(run, output));
            transaction.commit();
        }
    }

    public void emitSplits(Request request, long splitBytes) {
        InputQueue.drain(
                run,
                (transaction, input) ->
                        read(transaction, input, request, new SplitDelivery(run, splitBytes, transaction, input)));
    }

    private void read(Transaction transaction, @Nullable FlowFile input, Request request, Delivery delivery) {
        Map<String, String> attributes = input == null ? Map.of() : input.getAttributes();
        table = TableRequest.UNKNOWN;
        reader = null;
        IcebergReadException failure = run.attempt(() -> {
            table = request.table(attributes);
            ReadSettings settings = request.settings(attributes);
            if (input != null && settings.mode() != ReadMode.SNAPSHOT) {
                throw IcebergReadException.configuration(
                        "With an incoming connection, Read Mode must be 'snapshot', since no state is kept");
            }
            reader = new TableReader(
                    run,
                    catalog,
                    table.identifier(),
                    settings,
                    input == null ? CursorStore.open(run) : CursorStore.none(),
                    delivery,
                    clock);
            if (!reader.catchUp(request.mostSnapshots())) {
                run.context().yield();
            }
        });
        if (failure == null) {
            if (input != null) {
                transaction.pass(input, Relationships.ORIGINAL);
            }
            return;
        }
        run.report("Cannot read " + table, failure);
        Map<String, String> diagnosis = table.diagnosis(Attributes.READ_ERROR, failure);
        if (reader != null) {
            diagnosis.putAll(reader.unfinished());
        }
        transaction.fail(input, diagnosis, Relationships.FAILURE);
        if (input == null) {
            run.context().yield();
        }
    }
}
