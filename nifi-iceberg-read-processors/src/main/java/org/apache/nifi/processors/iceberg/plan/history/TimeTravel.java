package org.apache.nifi.processors.iceberg.plan.history;

import java.time.Instant;
import java.util.TreeSet;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.split.PinnedTable;

/** Which snapshot to read. A past snapshot and a tag have the snapshot's schema; a branch has the table's. */
public sealed interface TimeTravel {
    PinnedTable pin(Table table);

    record Current() implements TimeTravel {
        @Override
        public PinnedTable pin(Table table) {
            return PinnedTable.current(table);
        }
    }

    record SnapshotId(long id) implements TimeTravel {
        @Override
        public PinnedTable pin(Table table) {
            Snapshot snapshot = table.snapshot(id);
            if (snapshot == null) {
                throw IcebergReadException.configuration(
                        "The table has no snapshot %d. It has expired, or never existed".formatted(id));
            }
            return new PinnedTable(table, snapshot, History.schemaOf(table, snapshot));
        }
    }

    /** The snapshot that was current on the main branch at that time. */
    record AsOf(Instant time) implements TimeTravel {
        @Override
        public PinnedTable pin(Table table) {
            BranchTimeline timeline = new BranchTimeline(table, new Lineage(table, table.currentSnapshot()), true);
            Position position = timeline.at(time);
            Snapshot snapshot = position == null ? null : History.find(table, position.snapshotId());
            if (snapshot == null) {
                String why = timeline.start()
                        .map(start -> start.isAfter(time)
                                ? ". Its history starts at " + start
                                : ". The one that was current then has expired")
                        .orElse("");
                throw IcebergReadException.configuration("The table has no snapshot as of " + time + why);
            }
            return new PinnedTable(table, snapshot, History.schemaOf(table, snapshot));
        }
    }

    record Ref(String name) implements TimeTravel {
        @Override
        public PinnedTable pin(Table table) {
            SnapshotRef ref = table.refs().get(name);
            if (ref == null && name.equals(SnapshotRef.MAIN_BRANCH)) {
                return PinnedTable.current(table);
            }
            if (ref == null) {
                throw IcebergReadException.configuration("The table has no branch or tag '%s'. It has: %s"
                        .formatted(
                                name,
                                String.join(", ", new TreeSet<>(table.refs().keySet()))));
            }
            return ref.isTag()
                    ? new SnapshotId(ref.snapshotId()).pin(table)
                    : new PinnedTable(table, table.snapshot(ref.snapshotId()), table.schema());
        }
    }
}
