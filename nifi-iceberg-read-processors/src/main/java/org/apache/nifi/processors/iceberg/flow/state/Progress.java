package org.apache.nifi.processors.iceberg.flow.state;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How much of a step is delivered.
 *
 * @param startedAt what the step's filter takes for the current time, however long the step takes
 * @param filter the step's filter, if its Expression Language would give another one in a later run
 * @param splitBytes the size that the step's splits were planned to
 * @param splitKey the key of the split at {@code splitIndex}, which shows that a new plan is the same one
 * @param splitRows the rows of that split that are delivered
 */
public record Progress(
        String fragmentId,
        Instant startedAt,
        @Nullable String filter,
        long splitBytes,
        long fragments,
        long rows,
        long splitIndex,
        String splitKey,
        long splitRows) {
    public static Progress none(String fragmentId, Instant now, @Nullable String filter, long splitBytes) {
        return new Progress(fragmentId, now, filter, splitBytes, 0, 0, 0, "", 0);
    }

    public Progress after(
            long moreFragments, long moreRows, long nextSplitIndex, String nextSplitKey, long nextSplitRows) {
        return new Progress(
                fragmentId,
                startedAt,
                filter,
                splitBytes,
                fragments + moreFragments,
                rows + moreRows,
                nextSplitIndex,
                nextSplitKey,
                nextSplitRows);
    }
}
