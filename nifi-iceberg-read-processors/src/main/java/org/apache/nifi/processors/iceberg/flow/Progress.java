package org.apache.nifi.processors.iceberg.flow;

import java.time.Instant;
import java.util.UUID;

/**
 * How much of a step is delivered.
 *
 * @param startedAt what the step's filter takes for the current time, however long the step takes
 * @param splitBytes the size that the step's splits were planned to
 * @param splitKey the key of the split at {@code splitIndex}, which shows that a new plan is the same one
 * @param splitRows the rows of that split that are delivered
 */
record Progress(
        String fragmentId,
        Instant startedAt,
        long splitBytes,
        long fragments,
        long rows,
        long splitIndex,
        String splitKey,
        long splitRows) {
    static Progress none(Instant now, long splitBytes) {
        return new Progress(UUID.randomUUID().toString(), now, splitBytes, 0, 0, 0, "", 0);
    }

    Progress after(long moreFragments, long moreRows, long nextSplitIndex, String nextSplitKey, long nextSplitRows) {
        return new Progress(
                fragmentId,
                startedAt,
                splitBytes,
                fragments + moreFragments,
                rows + moreRows,
                nextSplitIndex,
                nextSplitKey,
                nextSplitRows);
    }
}
