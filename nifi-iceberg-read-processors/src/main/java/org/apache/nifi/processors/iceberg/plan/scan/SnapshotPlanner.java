package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.delete.DeleteLookup;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestInput;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Plans the live rows of one snapshot, as {@link RowSplit}s. */
public final class SnapshotPlanner {
    private SnapshotPlanner() {}

    /** Large files are cut, and small ones packed, to about {@code splitBytes}. */
    public static ScanPlan plan(PinnedTable table, Expression pruning, long splitBytes, Resources resources) {
        ManifestScanner manifests = ManifestScanner.of(table, resources);
        FilePruner skipping = new FilePruner(pruning, table.schema(), manifests.layout());
        MemoryAccount memory = resources.memory().elastic("a plan");
        if (ServerPlan.isRequiredFor(table)) {
            ServerPlan server = ServerPlan.request(table, pruning, Set.of(), resources);
            return new ChangedFiles(
                            unused -> Source.of(server.files()),
                            skipping,
                            () -> pruning.op() == Expression.Operation.TRUE && server.countsAgreeWith(table),
                            memory)
                    .planRows(splitBytes, manifests.io(), server::close);
        }
        ChangeFinder finder = finder(table, manifests, Set.of(), memory);
        return new ChangedFiles(finder::changes, skipping, manifests::countsAgree, memory)
                .planRows(splitBytes, manifests.io(), () -> {});
    }

    /**
     * The files that {@link #plan} would read, whole and with their deletes, for answers from metadata.
     *
     * @param statistics the ids of the fields whose counts and bounds the files carry, where the table has them
     */
    public static Source<FileSlice> files(
            PinnedTable table, Expression pruning, Set<Integer> statistics, Resources resources) {
        if (ServerPlan.isRequiredFor(table)) {
            try (ServerPlan server = ServerPlan.request(table, pruning, statistics, resources)) {
                return Source.<FileChange>of(server.files()).map(FileChange::slice);
            }
        }
        ManifestScanner manifests = ManifestScanner.of(table, resources);
        MemoryAccount memory = resources.memory().elastic("a plan");
        return Sources.whenClosed(
                finder(table, manifests, statistics, memory)
                        .changes(new FilePruner(pruning, table.schema(), manifests.layout()))
                        .map(FileChange::slice),
                memory::close);
    }

    public static boolean isPlannedByServer(PinnedTable table) {
        return ServerPlan.isRequiredFor(table);
    }

    /** The table for Iceberg's metadata tables, which read the manifests themselves. */
    public static Table forMetadataTables(PinnedTable table) {
        return ManifestInput.through(table.table(), new TableLayout(table));
    }

    private static ChangeFinder finder(
            PinnedTable table, ManifestScanner manifests, Set<Integer> statistics, MemoryAccount memory) {
        return new ChangeFinder(
                StepFiles.between(null, table.snapshot(), manifests), manifests, new DeleteLookup(memory), statistics);
    }
}
