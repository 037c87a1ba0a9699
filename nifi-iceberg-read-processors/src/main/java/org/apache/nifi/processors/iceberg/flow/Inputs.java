package org.apache.nifi.processors.iceberg.flow;

import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/** The incoming FlowFiles of a processor whose connection is optional. */
final class Inputs {
    private Inputs() {}

    /** What to do for one request. It routes the input, if there is one, in the transaction that holds it. */
    @FunctionalInterface
    interface Handler {
        void handle(Transaction transaction, @Nullable FlowFile input);
    }

    /**
     * Handles every queued FlowFile, so that a schedule that suits a source does not ration them. With no connection
     * from elsewhere, handles one request that has no input, on the primary node alone.
     */
    static void drain(Run run, Handler handler) {
        boolean source =
                !run.context().hasIncomingConnection() || !run.context().hasNonLoopConnection();
        while (true) {
            try (Transaction transaction = run.begin()) {
                FlowFile input = run.context().hasIncomingConnection()
                        ? transaction.session().get()
                        : null;
                if (input == null && !source) {
                    return;
                }
                if (input == null) {
                    run.requirePrimaryRole();
                }
                handler.handle(transaction, input);
                transaction.commit();
            }
            if (source) {
                return;
            }
            run.awaitRoom(Relationships.ORIGINAL);
            run.awaitRoom(Relationships.FAILURE);
        }
    }
}
