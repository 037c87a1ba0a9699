package org.apache.nifi.processors.iceberg.flow;

/** Turns a planned step into FlowFiles: its rows, or its splits. */
interface Delivery {
    long splitBytes();

    /** Commits through the checkpoint as it goes, and ends with {@link Checkpoint#finish}. */
    void deliver(PlannedStep step, Checkpoint checkpoint);

    /** Commits FlowFiles together with the cursor that follows them. */
    interface Checkpoint {
        void reach(Transaction transaction, Progress progress);

        /** @param fragments all the FlowFiles that the step gave */
        void finish(Transaction transaction, long fragments);
    }
}
