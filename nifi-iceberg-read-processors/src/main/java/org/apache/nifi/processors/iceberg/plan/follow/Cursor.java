package org.apache.nifi.processors.iceberg.plan.follow;

import java.util.Objects;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.plan.history.Position;
import org.apache.nifi.processors.iceberg.split.Step;
import org.jspecify.annotations.Nullable;

/**
 * Where a reader stands in a table's history.
 *
 * @param step what it is delivering, or null between steps
 * @param gap a break that no output has reported yet
 */
public record Cursor(
        String tableUuid,
        String fingerprint,
        Position position,
        @Nullable Step step,
        @Nullable Gap gap) {
    /** The cursor once its step is delivered. */
    public Cursor advance(Table table, boolean gapReported) {
        Position reached =
                Position.at(History.find(table, Objects.requireNonNull(step).toSnapshotId()));
        return new Cursor(tableUuid, fingerprint, reached, null, gapReported ? null : gap);
    }

    Cursor at(Position reached) {
        return new Cursor(tableUuid, fingerprint, reached, null, gap);
    }

    Cursor taking(Step next) {
        return new Cursor(tableUuid, fingerprint, position, next, gap);
    }

    Cursor past(Gap passed) {
        return new Cursor(tableUuid, fingerprint, position, step, passed);
    }
}
