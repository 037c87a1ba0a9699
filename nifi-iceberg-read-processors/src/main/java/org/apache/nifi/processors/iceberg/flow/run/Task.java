package org.apache.nifi.processors.iceberg.flow.run;

import java.util.function.BooleanSupplier;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** What a trigger asks for, in pieces between which it needs no thread. It is used by one thread at a time. */
public interface Task extends AutoCloseable {
    /** Does the next piece. Returns the relationship that must have room before the one after it, or null at the end. */
    @Nullable
    Relationship advance();

    /** Whether {@link #giveWay} is quick, since the task can find its place again. */
    default boolean isRestartable() {
        return true;
    }

    /**
     * Gives back the memory that it holds between two pieces.
     *
     * @param wanted false once that is no longer needed
     */
    default void giveWay(BooleanSupplier wanted) {}

    /** Is called for each trigger that finds the task paused. */
    default void whilePaused() {}

    @Override
    default void close() {}
}
