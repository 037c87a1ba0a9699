package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.delete.DeleteIndex;
import org.apache.nifi.processors.iceberg.plan.delete.DeleteLookup;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestLists;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestSlice;
import org.apache.nifi.processors.iceberg.plan.manifest.Partition;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileSlice;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/** Streams the data files of a step, each with its deletes on both sides. */
final class ChangeFinder {
    /** Deletes are looked up for this many files at a time, or for fewer if they carry statistics. */
    private static final int FILES_AT_ONCE = 20_000;

    private static final int FEW_FILES = 1000;

    private final StepFiles step;
    private final ManifestScanner manifests;
    private final DeleteLookup lookup;
    private final Set<Integer> statisticsToKeep;

    /** @param statisticsToKeep the ids of the fields whose statistics the files keep */
    ChangeFinder(StepFiles step, ManifestScanner manifests, DeleteLookup lookup, Set<Integer> statisticsToKeep) {
        this.step = step;
        this.manifests = manifests;
        this.lookup = lookup;
        this.statisticsToKeep = statisticsToKeep;
    }

    /** The files in which the step may change rows that match. */
    Source<FileChange> changes(FilePruner pruning) {
        return Sources.concat(List.of(
                () -> attach(files(step.data().removed(), pruning, file -> true), true, false),
                () -> keptWithOtherDeletes(pruning),
                () -> attach(files(step.data().added(), pruning, file -> true), false, true)));
    }

    /** All files, changed or not, in a part of the step's listings. */
    Source<FileChange> all(FileDiff part) {
        return Sources.concat(List.of(
                () -> attach(read(part.removed(), false, file -> true), true, false),
                () -> attach(read(part.kept(), false, file -> true), true, true),
                () -> attach(read(part.added(), false, file -> true), false, true)));
    }

    private Source<FileChange> keptWithOtherDeletes(FilePruner pruning) {
        TableLayout layout = manifests.layout();
        List<DeleteFile> changed = new ArrayList<>();
        if (!step.data().kept().isEmpty()) {
            Sources.forEach(lookup.files(step.deletes().changed(), manifests), changed::add);
        }
        if (changed.isEmpty()) {
            return Source.of(List.of());
        }
        DeleteIndex index = new DeleteIndex(layout, changed.stream());
        long newest = changed.stream().mapToLong(DeleteIndex::sequenceOf).max().orElseThrow();
        boolean anywhere =
                changed.stream().anyMatch(delete -> layout.spec(delete.specId()).isUnpartitioned());
        Set<Partition> partitions = changed.stream().map(Partition::of).collect(Collectors.toSet());
        boolean unplaced = !partitions.stream().allMatch(layout::knows);
        List<ManifestSlice> reached = step.data().kept().stream()
                .filter(listing -> listing.manifest().minSequenceNumber() <= newest)
                .filter(listing -> anywhere || layout.mayHoldAny(listing.manifest(), partitions))
                .toList();
        return Sources.filter(
                attach(
                        files(
                                reached,
                                pruning,
                                file -> unplaced || !layout.knows(Partition.of(file)) || index.touches(file)),
                        true,
                        true),
                change -> change.mayLoseRows() || change.mayGainRows());
    }

    private Source<DataFile> files(List<ManifestSlice> listings, FilePruner pruning, Predicate<DataFile> concerned) {
        return read(
                listings.stream().filter(pruning::keeps).toList(),
                pruning.needsStatistics(),
                concerned.and(pruning::keeps));
    }

    private Source<DataFile> read(List<ManifestSlice> listings, boolean statistics, Predicate<DataFile> wanted) {
        UnaryOperator<DataFile> forMatching = step.equalityDeletes() ? keepingEqualityFields(listings) : this::trim;
        return manifests.files(listings, statistics || step.equalityDeletes() || !statisticsToKeep.isEmpty(), entry -> {
            DataFile file = (DataFile) entry;
            return wanted.test(file) ? forMatching.apply(file) : null;
        });
    }

    /** Finding the fields takes a pass over the deletes. It saves many if it lets more files be looked up at once. */
    private UnaryOperator<DataFile> keepingEqualityFields(List<ManifestSlice> listings) {
        if (listings.stream()
                        .mapToLong(listing -> ManifestLists.liveFiles(listing.manifest()))
                        .sum()
                <= FEW_FILES) {
            return file -> file;
        }
        long oldest = listings.stream()
                .mapToLong(listing -> listing.manifest().minSequenceNumber())
                .min()
                .orElse(0);
        Set<Integer> fieldIds = new HashSet<>(statisticsToKeep);
        Stream.concat(step.deletes().kept().stream(), step.deletes().changed().stream())
                .filter(deletes -> deletes.manifest().sequenceNumber() > oldest)
                .forEach(deletes -> fieldIds.addAll(lookup.equalityFieldIds(deletes, manifests)));
        return file -> file.copyWithStats(fieldIds);
    }

    private DataFile trim(DataFile file) {
        return statisticsToKeep.isEmpty() ? file.copyWithoutStats() : file.copyWithStats(statisticsToKeep);
    }

    private Source<FileChange> attach(Source<DataFile> files, boolean before, boolean after) {
        FileDiff deletes = step.deletes();
        if (deletes.isEmpty()) {
            return attach(Sources.pack(files, file -> 1, 1), before, after, deletes);
        }
        // Each file may bring a delete file.
        MemoryAccount memory = manifests.resources().memory().elastic("a plan");
        long atOnce = Math.clamp(memory.room() / (8 * ManifestScanner.FILE_BYTES), FEW_FILES, FILES_AT_ONCE);
        Source<List<DataFile>> packs = Sources.pack(files, ChangeFinder::weight, atOnce)
                .map(some -> {
                    memory.resize(2
                            * ManifestScanner.FILE_BYTES
                            * Math.min(
                                    atOnce,
                                    some.stream()
                                            .mapToLong(ChangeFinder::weight)
                                            .sum()));
                    return some;
                });
        return Sources.whenClosed(attach(packs, before, after, deletes), memory::close);
    }

    private Source<FileChange> attach(Source<List<DataFile>> packs, boolean before, boolean after, FileDiff deletes) {
        return packs.flatMap(some -> {
            List<DeleteFile> kept = lookup.concerning(some, deletes.kept(), manifests);
            DeleteIndex indexBefore = before ? index(some, kept, deletes.removed()) : null;
            DeleteIndex indexAfter = after ? index(some, kept, deletes.added()) : null;
            return Source.<DataFile>of(some).map(file -> {
                DataFile trimmed = step.equalityDeletes() ? trim(file) : file;
                return new FileChange(
                        indexBefore == null ? null : FileSlice.whole(trimmed, indexBefore.deletesOf(file)),
                        indexAfter == null ? null : FileSlice.whole(trimmed, indexAfter.deletesOf(file)));
            });
        });
    }

    private DeleteIndex index(List<DataFile> files, List<DeleteFile> kept, List<ManifestSlice> onOneSide) {
        return new DeleteIndex(
                manifests.layout(),
                Stream.concat(kept.stream(), lookup.concerning(files, onOneSide, manifests).stream()));
    }

    /** The statistics of a column take about as much heap as a file without any. */
    private static long weight(DataFile file) {
        return 1L
                + Math.max(
                        file.valueCounts() == null ? 0 : file.valueCounts().size(),
                        file.lowerBounds() == null ? 0 : file.lowerBounds().size());
    }
}
