package org.apache.nifi.processors.iceberg.plan.follow;

import java.util.Objects;
import org.apache.iceberg.Snapshot;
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
        SettingsStamp settings,
        Position position,
        @Nullable Step step,
        @Nullable Gap gap) {
    /** The cursor once its step is delivered. */
    public Cursor advance(Table table, boolean gapReported) {
        Position reached = Position.at(Objects.requireNonNull(step).to(table)).relativeTo(table);
        return new Cursor(tableUuid, settings, reached, null, gapReported ? null : gap);
    }

    /** The same place, with what it takes to go on from it once the table has forgotten it. */
    public Cursor keeping(Table table) {
        Snapshot reached = History.find(table, position.snapshotId());
        return new Cursor(
                tableUuid,
                settings,
                reached == null ? position : Position.at(reached).relativeTo(table),
                step == null ? null : step.keepingTarget(table),
                gap);
    }

    Cursor at(Position reached) {
        return new Cursor(tableUuid, settings, reached, null, gap);
    }

    Cursor taking(Step next) {
        return new Cursor(tableUuid, settings, position, next, gap);
    }

    Cursor past(Gap passed) {
        return new Cursor(tableUuid, settings, position, step, passed);
    }

    Cursor stamped(SettingsStamp present) {
        return new Cursor(tableUuid, present, position, step, gap);
    }
}
