package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.delete.DeleteLookup;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.ChangeSplit;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.split.Phase;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.split.ReadSpec;
import org.apache.nifi.processors.iceberg.split.RowKind;
import org.apache.nifi.processors.iceberg.split.Step;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** Plans the rows or the changes of one {@link Step}. All splits that give deletes come before any that gives inserts. */
public final class StepPlanner {
    private StepPlanner() {}

    /**
     * @param pruning holds for both sides alike, since equal rows match a filter alike
     */
    public static ScanPlan plan(Table table, ReadSpec spec, Expression pruning, long splitBytes, Resources resources) {
        Step step = spec.step();
        Schema schema = StepColumns.schema(table, step);
        Types.StructType key = StepColumns.key(table, spec);
        Snapshot commit = StepColumns.commit(table, step);
        if (step.fromSnapshotId() == null && commit != null) {
            return SnapshotPlanner.plan(new PinnedTable(table, commit, schema), pruning, splitBytes, resources);
        }

        ManifestScanner manifests = ManifestScanner.of(new PinnedTable(table, commit, schema), resources);
        StepFiles listed = StepFiles.of(table, step, manifests);
        boolean onlyLoses =
                listed.data().added().isEmpty() && listed.deletes().removed().isEmpty();
        StepFiles wanted =
                onlyLoses && spec.kind() == RowKind.INSERTED ? StepFiles.between(null, null, manifests) : listed;
        MemoryAccount memory = resources.memory().elastic("a plan");
        ChangeFinder finder = new ChangeFinder(wanted, manifests, new DeleteLookup(memory), Set.of());
        ChangedFiles files = new ChangedFiles(
                finder::changes, new FilePruner(pruning, schema, manifests.layout()), manifests::countsAgree, memory);
        if (wanted.data().removed().isEmpty() && wanted.deletes().changed().isEmpty()) {
            return files.planRows(splitBytes, table.io(), () -> {});
        }

        ChangeGroups groups =
                new ChangeGroups(files, key != null ? key : StepColumns.wholeRow(table, step), manifests.layout());
        List<Phase> phases = spec.kind() == RowKind.CHANGES ? List.of(Phase.values()) : List.of(Phase.INSERTS);
        SplitPacker sizes = new SplitPacker(splitBytes);
        ScanPlan plan = files.plan(
                () -> Source.<Phase>of(phases).flatMap(phase -> groups.splits(phase, sizes)), table.io(), () -> {});
        if (wanted.oneSideExpired()) {
            requireFiles(plan, Objects.requireNonNull(commit), resources);
        }
        return plan;
    }

    /** Whether planning failed because snapshots or their files have expired, so that no retry will help. */
    public static boolean isHistoryGap(Throwable failure) {
        return failure instanceof IcebergReadException && failure.getCause() instanceof HistoryGap;
    }

    /** Expiry deletes the files that only the expired side had. */
    private static void requireFiles(ScanPlan plan, Snapshot commit, Resources resources) {
        Set<String> checked = new HashSet<>();
        Sources.forEach(plan.splits(), split -> {
            List<FileChange> changes = split instanceof ChangeSplit change ? change.files() : List.of();
            for (String location : changes.stream()
                    .flatMap(StepPlanner::onOneSideOnly)
                    .filter(checked::add)
                    .toList()) {
                resources.check();
                if (!plan.io().newInputFile(location).exists()) {
                    throw HistoryGap.because("The changes of snapshot " + commit.snapshotId()
                            + " cannot be known exactly: its parent has expired, and file "
                            + location + " was deleted with it");
                }
            }
        });
    }

    private static Stream<String> onOneSideOnly(FileChange change) {
        Set<String> before = locations(change.before());
        Set<String> after = locations(change.after());
        return Stream.concat(before.stream(), after.stream())
                .filter(location -> before.contains(location) != after.contains(location));
    }

    private static Set<String> locations(@Nullable FileSlice side) {
        Set<String> locations = new TreeSet<>();
        if (side != null) {
            locations.add(side.file().location());
            side.deletes().forEach(delete -> locations.add(delete.location()));
        }
        return locations;
    }
}
