package org.apache.nifi.processors.iceberg.flow.run;

import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/** The incoming FlowFiles of a processor whose connection is optional. */
public final class InputQueue {
    private InputQueue() {}

    /** What to do for one request. It routes the input, if there is one, in the transaction that holds it. */
    @FunctionalInterface
    public interface Handler {
        void handle(Transaction transaction, @Nullable FlowFile input);
    }

    /**
     * Handles every queued FlowFile, so that a schedule that suits a source does not ration them. With no connection
     * from elsewhere, handles one request that has no input, on the primary node alone.
     */
    public static void drain(Run run, Handler handler) {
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
                if (source && input != null && isOwnDiagnosis(input)) {
                    transaction.session().remove(input);
                    input = null;
                }
                if (input == null) {
                    run.requirePrimaryRole();
                }
                handler.handle(transaction, input);
                transaction.commit();
            }
            // A failure queue may be a loop that only this processor can drain, so NiFi decides when to go on.
            if (source || !run.hasRoom(Relationships.FAILURE)) {
                return;
            }
            run.awaitRoom(Relationships.ORIGINAL);
        }
    }

    /** A source's failure that comes back through a loop asks for another try, and is no request of its own. */
    private static boolean isOwnDiagnosis(FlowFile flowFile) {
        return flowFile.getSize() == 0 && flowFile.getAttribute(Attributes.ERROR_KIND) != null;
    }
}
