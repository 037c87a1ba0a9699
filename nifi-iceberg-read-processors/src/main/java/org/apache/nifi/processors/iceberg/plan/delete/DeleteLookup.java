package org.apache.nifi.processors.iceberg.plan.delete;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestLists;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestSlice;
import org.apache.nifi.processors.iceberg.plan.manifest.Partition;
import org.apache.nifi.processors.iceberg.plan.manifest.TableLayout;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/**
 * Loads the delete files that concern a bounded number of data files, so that a table with very many of them is never
 * indexed whole. It keeps the manifests that it has read while they are few. Safe for several threads.
 */
public final class DeleteLookup {
    private static final int KEPT_FILES = 20_000;

    private final Map<ManifestSlice, List<DeleteFile>> kept = new ConcurrentHashMap<>();
    private final Map<ManifestSlice, Set<Integer>> equalityFields = new ConcurrentHashMap<>();
    private final AtomicLong room = new AtomicLong(KEPT_FILES);

    private final MemoryAccount memory;

    public DeleteLookup(MemoryAccount memory) {
        this.memory = memory;
    }

    public long keptFiles() {
        return KEPT_FILES - room.get();
    }

    public Set<Integer> equalityFieldIds(ManifestSlice listing, ManifestScanner manifests) {
        Set<Integer> known = equalityFields.get(listing);
        if (known != null) {
            return known;
        }
        Set<Integer> fieldIds = new HashSet<>();
        Sources.forEach(
                files(listing, manifests),
                delete -> fieldIds.addAll(Objects.requireNonNullElse(delete.equalityFieldIds(), List.of())));
        equalityFields.put(listing, fieldIds);
        return fieldIds;
    }

    public List<DeleteFile> concerning(
            List<DataFile> files, List<ManifestSlice> deleteListings, ManifestScanner manifests) {
        if (deleteListings.isEmpty()) {
            return List.of();
        }
        TableLayout layout = manifests.layout();
        List<DeleteFile> found = new ArrayList<>();
        long oldest = files.stream().mapToLong(DeleteIndex::sequenceOf).min().orElse(Long.MAX_VALUE);
        Set<String> paths = files.stream().map(DataFile::location).collect(Collectors.toSet());
        Set<Partition> partitions = files.stream().map(Partition::of).collect(Collectors.toSet());
        Set<Integer> unknownSpecs = partitions.stream()
                .filter(partition -> !layout.knows(partition))
                .map(Partition::specId)
                .collect(Collectors.toSet());
        List<ManifestSlice> relevant = deleteListings.stream()
                .filter(listing -> mayConcern(listing, oldest, partitions, layout))
                .toList();
        Sources.forEach(files(relevant, manifests), delete -> {
            String target = ContentFileUtil.referencedDataFileLocation(delete);
            if (target == null
                    && !DeleteIndex.isGlobal(delete, layout)
                    && (unknownSpecs.contains(delete.specId()) || !layout.knows(Partition.of(delete)))) {
                throw IcebergReadException.data("Cannot tell which data files the delete file " + delete.location()
                        + " applies to: a manifest lacks the fields of partition spec " + delete.specId());
            }
            boolean inScope = target != null
                    ? paths.contains(target)
                    : DeleteIndex.isGlobal(delete, layout) || partitions.contains(Partition.of(delete));
            if (inScope && DeleteIndex.sequenceOf(delete) >= oldest) {
                found.add(delete);
            }
        });
        return found;
    }

    private static boolean mayConcern(
            ManifestSlice listing, long oldest, Set<Partition> partitions, TableLayout layout) {
        ManifestFile manifest = listing.manifest();
        return !listing.isEmpty()
                && manifest.sequenceNumber() >= oldest
                && (layout.spec(manifest.partitionSpecId()).isUnpartitioned()
                        || !listing.isSummarized()
                        || layout.mayHoldAny(manifest, partitions));
    }

    public Source<DeleteFile> files(List<ManifestSlice> listings, ManifestScanner manifests) {
        Function<ManifestSlice, Source<DeleteFile>> open = listing -> files(listing, manifests);
        return kept.keySet().containsAll(listings)
                ? Source.<ManifestSlice>of(listings).flatMap(open)
                : manifests.readAhead(listings, open);
    }

    private Source<DeleteFile> files(ManifestSlice listing, ManifestScanner manifests) {
        List<DeleteFile> known = kept.get(listing);
        if (known != null) {
            return Source.of(known);
        }
        Source<DeleteFile> files = manifests.files(listing, true).map(file -> DeleteIndex.trim((DeleteFile) file));
        long count = ManifestLists.liveFiles(listing.manifest());
        if (count > room.get() || !memory.tryReserve(count * ManifestScanner.FILE_BYTES)) {
            return files;
        }
        List<DeleteFile> all = new ArrayList<>();
        Sources.forEach(files, all::add);
        room.addAndGet(-all.size());
        kept.put(listing, all);
        return Source.of(all);
    }
}
