package org.apache.nifi.processors.iceberg.plan.scan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SupportsDistributedScanPlanning;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.SnapshotTotals;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Workers;

/**
 * The files of a snapshot as a REST catalog planned them. They are held and sorted, since a server promises no order.
 *
 * @param tasks closing them ends the plan on the server, and may end its credentials
 */
record ServerPlan(CloseableIterable<FileScanTask> tasks, List<FileChange> files, MemoryAccount memory)
        implements AutoCloseable {
    private static final Comparator<DeleteFile> DELETE_ORDER = Comparator.comparing(DeleteFile::location);

    static boolean isRequiredFor(PinnedTable table) {
        return table.snapshot() != null
                && table.table() instanceof SupportsDistributedScanPlanning planning
                && !planning.allowDistributedPlanning();
    }

    static ServerPlan request(PinnedTable table, Expression pruning, Set<Integer> statistics, Resources resources) {
        long snapshotId = Objects.requireNonNull(table.snapshot()).snapshotId();
        // With one thread, Iceberg's workers cannot race to declare the plan complete.
        ExecutorService fetcher = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name("Iceberg planning").daemon().factory());
        try {
            TableScan scan = table.table().newScan().useSnapshot(snapshotId).planWith(fetcher);
            Schema schema = scan.schema();
            // The server binds names in the snapshot's schema, and Iceberg's client binds its answer in the current
            // one.
            Expression safe =
                    PruningPredicates.forServer(pruning, table.schema().asStruct());
            scan = scan.filter(PruningPredicates.sharedWith(
                    PruningPredicates.sharedWith(safe, table.schema(), schema),
                    table.schema(),
                    table.table().schema()));
            List<String> names = statistics.stream()
                    .map(schema::findColumnName)
                    .filter(Objects::nonNull)
                    .toList();
            if (!names.isEmpty()) {
                scan = scan.includeColumnStats(names);
            }
            ServerPlan plan = new ServerPlan(
                    scan.planFiles(), new ArrayList<>(), resources.memory().essential("the catalog's plan"));
            try {
                plan.fetch(statistics, resources);
            } catch (IOException | RuntimeException failure) {
                plan.close();
                throw failure;
            }
            return plan;
        } catch (IOException | RuntimeException failure) {
            throw Failures.withContext(
                    "The catalog cannot plan snapshot " + snapshotId + " of "
                            + table.table().name(),
                    failure);
        } finally {
            fetcher.shutdownNow();
        }
    }

    /** For a plan of all the snapshot's files. */
    boolean countsAgreeWith(PinnedTable table) {
        long total = SnapshotTotals.count(Objects.requireNonNull(table.snapshot()), SnapshotSummary.TOTAL_RECORDS_PROP);
        return total < 0
                || total
                        == files.stream()
                                .mapToLong(file -> file.slice().file().recordCount())
                                .sum();
    }

    private void fetch(Set<Integer> statistics, Resources resources) throws IOException {
        try (CloseableIterator<FileScanTask> answers = tasks.iterator()) {
            while (answers.hasNext()) {
                resources.check();
                FileScanTask task = answers.next();
                DataFile file = statistics.isEmpty()
                        ? task.file().copyWithoutStats()
                        : task.file().copyWithStats(statistics);
                files.add(new FileChange(
                        null,
                        FileSlice.whole(
                                file,
                                task.deletes().stream().sorted(DELETE_ORDER).toList())));
                memory.reserve(ChangedFiles.weight(files.getLast()) * ManifestScanner.FILE_BYTES);
            }
        }
        // Iceberg's iterator takes an interrupt for the end of the plan.
        if (Thread.currentThread().isInterrupted()) {
            throw Workers.interrupted();
        }
        files.sort(Comparator.comparing(file -> file.slice().file().location()));
    }

    @Override
    public void close() {
        try (memory) {
            tasks.close();
        } catch (IOException failure) {
            throw Failures.withContext("Cannot end the catalog's plan", failure);
        }
    }
}
