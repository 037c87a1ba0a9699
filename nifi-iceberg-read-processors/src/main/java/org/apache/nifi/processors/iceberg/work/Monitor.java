package org.apache.nifi.processors.iceberg.work;

import org.jspecify.annotations.Nullable;

/** Is told of what slows a read down without failing it. Safe for several threads. */
@FunctionalInterface
public interface Monitor {
    Monitor NONE = (event, amount, description) -> {};

    enum Event {
        RETRY,
        SPILL,
        MEMORY_WAIT
    }

    /**
     * @param amount bytes of a spill, and else 1
     * @param description a sentence for the log, or null if only the amount is news
     */
    void note(Event event, long amount, @Nullable String description);
}
