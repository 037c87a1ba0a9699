package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.plan.history.History;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileReference;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that a stored split names in the table's own manifests, and refuses any that are not there. It keeps
 * a bounded part of what it has read, for the splits that follow. Safe for several threads.
 */
public final class SplitResolver implements AutoCloseable {
    private static final int KEPT_FILES = 50_000;
    private static final int KEPT_STEPS = 16;

    private final LinkedHashMap<StepKey, StepIndex> indexes = new LinkedHashMap<>(KEPT_STEPS, 0.75f, true);
    private final Object serverLock = new Object();
    private final MemoryAccount memory;
    private final AtomicReference<@Nullable ServerFiles> latestFromServer = new AtomicReference<>();

    public SplitResolver(MemoryBudget budget) {
        memory = budget.lease(Cancellation.NEVER, Monitor.NONE).cache("the files of recent splits", this::clear);
    }

    private void clear() {
        synchronized (indexes) {
            indexes.values().forEach(StepIndex::release);
            indexes.clear();
        }
        forgetServerFiles();
    }

    private void forgetServerFiles() {
        ServerFiles files = latestFromServer.getAndSet(null);
        if (files != null) {
            files.memory().close();
        }
    }

    @Override
    public void close() {
        clear();
        memory.close();
    }

    private record StepKey(String table, String uuid, Step step) {}

    private record ServerFiles(StepKey key, Map<String, FileChange> byPath, MemoryAccount memory) {}

    public Split resolve(Table table, SplitDocument document, Resources resources) {
        String uuid = History.identityOf(table);
        if (!uuid.equals(document.tableUuid())) {
            throw IcebergReadException.data("The split is of a table with UUID " + document.tableUuid() + ", but "
                    + table.name() + " has UUID " + uuid + ". The table was created again, or this is another catalog");
        }
        // A read without files has one empty split, so that a flow sees it complete.
        Split split = split(document, document.files().isEmpty() ? List.of() : find(table, document, resources));
        if (!split.key().equals(document.key())) {
            throw IcebergReadException.data("The split is damaged: its key is not that of the files that it names");
        }
        return split;
    }

    private List<FileChange> find(Table table, SplitDocument document, Resources resources) {
        Step step = document.spec().step();
        StepKey key = new StepKey(table.name(), document.tableUuid(), step);
        PinnedTable pinned = new PinnedTable(table, StepColumns.commit(table, step), StepColumns.schema(table, step));
        if (pinned.snapshot() == null
                || isGone(table, step.toSnapshotId(), step.to(table))
                || isGone(table, step.fromSnapshotId(), step.from(table))) {
            Long missing = step.toSnapshotId() != null ? step.toSnapshotId() : step.fromSnapshotId();
            throw HistoryGap.because("The split is of snapshot " + missing + ", which " + table.name()
                    + " does not have. It may have expired");
        }
        List<FileReference.Entry> entries = document.files().stream()
                .map(FileReference::entry)
                .filter(Objects::nonNull)
                .toList();
        if (entries.isEmpty() && step.fromSnapshotId() == null && ServerPlan.isRequiredFor(pinned)) {
            Map<String, FileChange> byPath = fromServer(key, pinned, resources);
            return document.files().stream()
                    .map(file -> check(file, byPath.get(file.path()), document))
                    .toList();
        }
        ManifestScanner manifests = ManifestScanner.of(pinned, resources);
        Map<FileReference.Entry, FileChange> byEntry =
                index(key, table, manifests).find(entries, manifests);
        return document.files().stream()
                .map(file -> check(file, byEntry.get(file.entry()), document))
                .toList();
    }

    /** Whether a snapshot that only the split remembers has lost its files. */
    private static boolean isGone(Table table, @Nullable Long id, @Nullable Snapshot kept) {
        return kept != null
                && History.isExpired(table, id)
                && !table.io().newInputFile(kept.manifestListLocation()).exists();
    }

    private static FileChange check(FileReference reference, @Nullable FileChange listed, SplitDocument document) {
        boolean belongs = listed != null
                && listed.slice().file().location().equals(reference.path())
                && (document.changes() == null
                        ? listed.before() == null
                        : listed.mayLoseRows() || listed.mayGainRows());
        if (listed == null || !belongs) {
            throw IcebergReadException.data("The split names file " + reference.path() + ", which table "
                    + document.table() + " does not list there for the split's snapshots");
        }
        return reference.range() == null
                ? listed
                : listed.range(reference.range().start(), reference.range().length());
    }

    private static Split split(SplitDocument document, List<FileChange> files) {
        Phase phase = document.changes();
        if (phase == Phase.DELETES && document.spec().kind() != RowKind.CHANGES) {
            throw IcebergReadException.data("The split is damaged: it gives deletes in a read of inserted rows");
        }
        return phase == null
                ? new RowSplit(files.stream().map(FileChange::slice).toList())
                : new ChangeSplit(phase, files);
    }

    private StepIndex index(StepKey key, Table table, ManifestScanner manifests) {
        synchronized (indexes) {
            StepIndex known = indexes.get(key);
            if (known != null) {
                evict();
                return known;
            }
        }
        StepIndex made = new StepIndex(StepFiles.of(table, key.step(), manifests), memory);
        synchronized (indexes) {
            StepIndex index = indexes.computeIfAbsent(key, absent -> made);
            evict();
            return index;
        }
    }

    private void evict() {
        while (indexes.size() > KEPT_STEPS
                || (indexes.size() > 1
                        && indexes.values().stream()
                                        .mapToLong(StepIndex::weight)
                                        .sum()
                                > KEPT_FILES)) {
            indexes.pollFirstEntry().getValue().release();
        }
    }

    /** A catalog cannot be asked about one file, so it plans the snapshot once for all its splits. */
    private Map<String, FileChange> fromServer(StepKey key, PinnedTable table, Resources resources) {
        synchronized (serverLock) {
            ServerFiles known = latestFromServer.get();
            if (known != null && known.key().equals(key)) {
                return known.byPath();
            }
            forgetServerFiles();
            Map<String, FileChange> byPath = new HashMap<>();
            try (ServerPlan plan = ServerPlan.request(table, Expressions.alwaysTrue(), Set.of(), resources)) {
                plan.files().forEach(file -> byPath.put(file.slice().file().location(), file));
            }
            MemoryAccount kept = memory.child();
            if (kept.tryReserve(ManifestScanner.FILE_BYTES * byPath.size())) {
                latestFromServer.set(new ServerFiles(key, byPath, kept));
            }
            return byPath;
        }
    }
}
