package org.apache.nifi.processors.iceberg.flow.table;

import java.util.Optional;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.flow.state.Progress;

/** Turns a planned step into FlowFiles: its rows, or its splits. */
interface Delivery {
    long splitBytes();

    /** What decides the contents of each FlowFile of a step, apart from the step. */
    String portioning();

    /** The UUID of the FlowFile that asked for the read, if one did. */
    default Optional<String> requester() {
        return Optional.empty();
    }

    Emitter open(PlannedStep step, Checkpoint checkpoint);

    /** Commits through the checkpoint as it goes, and ends with {@link Checkpoint#finish}. */
    interface Emitter extends AutoCloseable {
        /** Commits the next FlowFiles. Returns false after the last. */
        boolean emit();

        @Override
        default void close() {}
    }

    /** Commits FlowFiles together with the cursor that follows them. */
    interface Checkpoint {
        void reach(Transaction transaction, Progress progress);

        /** @param fragments all the FlowFiles that the step gave */
        void finish(Transaction transaction, long fragments);
    }
}
