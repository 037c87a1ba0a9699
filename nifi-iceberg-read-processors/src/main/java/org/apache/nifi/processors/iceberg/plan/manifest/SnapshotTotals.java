package org.apache.nifi.processors.iceberg.plan.manifest;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;

/** The counts in a snapshot's summary. Writers may leave out any of them. */
public final class SnapshotTotals {
    private static final List<Counter> COUNTERS = List.of(
            new Counter(
                    SnapshotSummary.TOTAL_RECORDS_PROP,
                    SnapshotSummary.ADDED_RECORDS_PROP,
                    SnapshotSummary.DELETED_RECORDS_PROP),
            new Counter(
                    SnapshotSummary.TOTAL_DATA_FILES_PROP,
                    SnapshotSummary.ADDED_FILES_PROP,
                    SnapshotSummary.DELETED_FILES_PROP),
            new Counter(
                    SnapshotSummary.TOTAL_FILE_SIZE_PROP,
                    SnapshotSummary.ADDED_FILE_SIZE_PROP,
                    SnapshotSummary.REMOVED_FILE_SIZE_PROP));

    private record Counter(String total, String added, String removed) {
        long after(Snapshot snapshot) {
            return count(snapshot, total);
        }

        long before(Snapshot snapshot) {
            return after(snapshot) < 0
                    ? -1
                    : after(snapshot) - Math.max(0, count(snapshot, added)) + Math.max(0, count(snapshot, removed));
        }
    }

    private SnapshotTotals() {}

    /** One count, or -1 if the summary lacks it. */
    public static long count(Snapshot snapshot, String name) {
        String text = snapshot.summary() == null ? null : snapshot.summary().get(name);
        return text != null && text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    }

    /** The table's rows, data files and bytes. Cursors store this text. It is empty if the summary has no totals. */
    public static String after(Snapshot snapshot) {
        return text(counter -> counter.after(snapshot));
    }

    /** The same for the table that the commit was made on. */
    public static String before(Snapshot snapshot) {
        return text(counter -> counter.before(snapshot));
    }

    /** Whether the summary shows that the table held data before the commit. */
    public static boolean showsEarlierData(Snapshot snapshot) {
        return count(snapshot, SnapshotSummary.ADDED_FILES_PROP) >= 0
                && COUNTERS.get(1).before(snapshot) > 0;
    }

    private static String text(ToLongFunction<Counter> value) {
        return value.applyAsLong(COUNTERS.getFirst()) < 0
                ? ""
                : COUNTERS.stream()
                        .map(counter -> Long.toString(value.applyAsLong(counter)))
                        .collect(Collectors.joining("/"));
    }
}
