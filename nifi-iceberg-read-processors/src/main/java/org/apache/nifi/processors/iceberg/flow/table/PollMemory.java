package org.apache.nifi.processors.iceberg.flow.table;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.jspecify.annotations.Nullable;

/** What a processor remembers of its tables from one poll to the next, until it stops. Safe for several threads. */
public final class PollMemory {
    private static final Duration BETWEEN_WARNINGS = Duration.ofHours(1);

    private final Map<TableIdentifier, CaughtUp> caughtUp = new ConcurrentHashMap<>();
    private final Map<TableIdentifier, Instant> warned = new ConcurrentHashMap<>();

    private record CaughtUp(String revision, String cursor) {}

    /** The revision at which the table had nothing left to deliver, if its cursor is still the one of that moment. */
    Revision revisionOf(TableIdentifier table, @Nullable String cursor) {
        CaughtUp known = caughtUp.get(table);
        return new Revision(known != null && known.cursor().equals(cursor) ? known.revision() : null);
    }

    void noteCaughtUp(TableIdentifier table, @Nullable String revision, @Nullable String cursor) {
        caughtUp.compute(
                table, (same, earlier) -> revision == null || cursor == null ? null : new CaughtUp(revision, cursor));
    }

    void forgetAllBut(Set<TableIdentifier> tables) {
        caughtUp.keySet().retainAll(tables);
        warned.keySet().retainAll(tables);
    }

    /** True once an hour. */
    boolean mayWarn(TableIdentifier table) {
        Instant now = Instant.now();
        boolean due = warned.getOrDefault(table, Instant.MIN).isBefore(now.minus(BETWEEN_WARNINGS));
        if (due) {
            warned.put(table, now);
        }
        return due;
    }
}
