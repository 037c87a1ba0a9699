package org.apache.nifi.processors.iceberg.work;

/** Tells long work to end. Safe to ask from any thread, and cheap enough to ask once for each batch. */
@FunctionalInterface
public interface Cancellation {
    Cancellation NEVER = () -> {};

    /**
     * Returns if the work may go on. Throws {@link java.util.concurrent.CancellationException} after a stop, and an
     * {@code IcebergReadException} after a time limit.
     */
    void check();
}
