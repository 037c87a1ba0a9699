package org.apache.nifi.processors.iceberg.plan.history;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.jspecify.annotations.Nullable;

/**
 * When each snapshot became current on a branch. That is the snapshot log's business: a snapshot may be staged long
 * before it is published, and be current again after a rollback. The log's order outranks its times, which come from
 * the clocks of many writers. Where the log is silent, as for any branch but main, the snapshots' own times serve.
 */
public final class BranchTimeline {
    private final Table table;
    private final boolean main;
    private final List<Entry> entries = new ArrayList<>();

    private record Entry(long snapshotId, long millis) {}

    public BranchTimeline(Table table, Lineage branch, boolean main) {
        this.table = table;
        this.main = main;
        List<HistoryEntry> log = main ? table.history() : List.of();
        Set<Long> logged = log.stream().map(HistoryEntry::snapshotId).collect(Collectors.toSet());
        if (!log.isEmpty() && !wasPublishedWithItsAncestors(log.getFirst())) {
            addUnlogged(new Lineage(table, table.snapshot(log.getFirst().snapshotId()))
                    .all().stream().skip(1));
        }
        log.forEach(entry -> entries.add(new Entry(entry.snapshotId(), entry.timestampMillis())));
        addUnlogged(branch.all().stream().takeWhile(snapshot -> !logged.contains(snapshot.snapshotId())));
    }

    private void addUnlogged(Stream<Snapshot> newestFirst) {
        newestFirst
                .toList()
                .reversed()
                .forEach(snapshot -> entries.add(new Entry(snapshot.snapshotId(), snapshot.timestampMillis())));
    }

    /** Expiry cuts the log's beginning. If nothing has expired, a late first entry is a fast-forward. */
    private boolean wasPublishedWithItsAncestors(HistoryEntry first) {
        Snapshot snapshot = table.snapshot(first.snapshotId());
        long[] numbers = StreamSupport.stream(table.snapshots().spliterator(), false)
                .mapToLong(Snapshot::sequenceNumber)
                .toArray();
        return snapshot != null
                && snapshot.timestampMillis() < first.timestampMillis()
                && Arrays.stream(numbers).max().orElse(0) == numbers.length;
    }

    /** Where the branch stood at a time, or null if the snapshots that would tell have expired. */
    public @Nullable Position at(Instant time) {
        int index = entries.size() - 1;
        while (index >= 0 && entries.get(index).millis() > time.toEpochMilli()) {
            index--;
        }
        Entry current = index < 0 ? null : entries.get(index);
        if (index + 1 < entries.size() && mayHaveLostEntries(current, entries.get(index + 1))) {
            return fromMetadataLog(time);
        }
        if (current == null) {
            return Position.EMPTY_TABLE;
        }
        Snapshot snapshot = table.snapshot(current.snapshotId());
        return snapshot == null ? Position.expired(current.snapshotId(), current.millis()) : Position.at(snapshot);
    }

    Optional<Instant> start() {
        return entries.stream().findFirst().map(entry -> Instant.ofEpochMilli(entry.millis()));
    }

    private boolean mayHaveLostEntries(@Nullable Entry earlier, Entry later) {
        Snapshot next = table.snapshot(later.snapshotId());
        if (earlier == null) {
            return next == null || !new Lineage(table, next).origin().equals(Position.EMPTY_TABLE);
        }
        // PyIceberg takes expired snapshots out of the middle of the log, too.
        Snapshot previous = table.snapshot(earlier.snapshotId());
        if (next == null || previous == null || next.timestampMillis() < previous.timestampMillis()) {
            return false;
        }
        Parentage parentage = new Parentage(table, next);
        return parentage.survivor() == null && !parentage.isOnEmptyTable();
    }

    /** The metadata file of that time often outlives its snapshot. */
    private @Nullable Position fromMetadataLog(Instant time) {
        if (!main || !(table instanceof HasTableOperations stored)) {
            return null;
        }
        List<TableMetadata.MetadataLogEntry> files =
                stored.operations().current().previousFiles();
        int next = files.size();
        while (next > 0 && files.get(next - 1).timestampMillis() > time.toEpochMilli()) {
            next--;
        }
        // A metadata file is dated a moment after the snapshot that it makes current.
        TableMetadata later = next < files.size() ? read(files.get(next)) : null;
        if (later != null
                && !later.snapshotLog().isEmpty()
                && later.snapshotLog().getLast().timestampMillis() <= time.toEpochMilli()) {
            return Position.at(later.currentSnapshot());
        }
        TableMetadata earlier = next > 0 ? read(files.get(next - 1)) : null;
        return earlier == null ? null : Position.at(earlier.currentSnapshot());
    }

    private @Nullable TableMetadata read(TableMetadata.MetadataLogEntry file) {
        try {
            return TableMetadataParser.read(table.io(), file.file());
        } catch (RuntimeException failure) {
            if (Failures.mayPass(failure)) {
                throw failure;
            }
            return null;
        }
    }
}
