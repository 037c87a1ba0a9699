package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.plan.delete.DeleteLookup;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestLists;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestSlice;
import org.apache.nifi.processors.iceberg.split.FileChange;
import org.apache.nifi.processors.iceberg.split.FileReference;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;

/**
 * Finds the files of one step by their places in its manifests. It reads a manifest's entries a page at a time, and
 * keeps the latest pages, since splits come in about the order of the manifests. Safe for several threads.
 */
final class StepIndex {
    private static final int PAGE_ENTRIES = 8192;
    private static final int KEPT_FILES = 3 * PAGE_ENTRIES;

    private final StepFiles step;
    private final Map<String, FileDiff> listingsByManifest = new HashMap<>();
    private final DeleteLookup lookup;
    private final MemoryAccount memory;
    private final LinkedHashMap<Page, Map<Integer, FileChange>> pages = new LinkedHashMap<>(16, 0.75f, true);
    private volatile long weight;

    private record Page(String manifest, int number) {
        static Page of(FileReference.Entry entry) {
            return new Page(entry.manifest(), entry.position() / PAGE_ENTRIES);
        }
    }

    StepIndex(StepFiles step, MemoryAccount memory) {
        this.memory = memory.child();
        this.lookup = new DeleteLookup(this.memory);
        this.step = step;
        step.data().removed().forEach(listing -> listingsOf(listing).removed().add(listing));
        step.data().kept().forEach(listing -> listingsOf(listing).kept().add(listing));
        step.data().added().forEach(listing -> listingsOf(listing).added().add(listing));
    }

    private FileDiff listingsOf(ManifestSlice listing) {
        return listingsByManifest.computeIfAbsent(listing.manifest().path(), path -> FileDiff.empty());
    }

    /** About how many files take as much heap as the index. */
    long weight() {
        return weight + listingsByManifest.size() + lookup.keptFiles();
    }

    /** The entries that are files of the step. */
    Map<FileReference.Entry, FileChange> find(List<FileReference.Entry> entries, ManifestScanner manifests) {
        Map<Page, List<FileReference.Entry>> wanted = entries.stream()
                .filter(entry -> listingsByManifest.containsKey(entry.manifest()))
                .collect(Collectors.groupingBy(Page::of, LinkedHashMap::new, Collectors.toList()));
        Map<FileReference.Entry, FileChange> found = new HashMap<>();
        // Small manifests are read together, so that they share one search for deletes.
        Sources.forEach(
                Sources.pack(Source.<Page>of(wanted.keySet()), this::sizeOf, PAGE_ENTRIES),
                some -> load(some, manifests).forEach((page, files) -> {
                    for (FileReference.Entry entry : wanted.getOrDefault(page, List.of())) {
                        FileChange file = files.get(entry.position());
                        if (file != null) {
                            found.put(entry, file);
                        }
                    }
                }));
        return found;
    }

    private long sizeOf(Page page) {
        FileDiff listings = Objects.requireNonNull(listingsByManifest.get(page.manifest()));
        ManifestSlice any = (listings.kept().isEmpty() ? listings.changed() : listings.kept()).getFirst();
        return Math.clamp(ManifestLists.liveFiles(any.manifest()), 1, PAGE_ENTRIES);
    }

    /** Tasks that want the same page wait for each other, instead of all reading it. */
    private synchronized Map<Page, Map<Integer, FileChange>> load(List<Page> wanted, ManifestScanner manifests) {
        Map<Page, Map<Integer, FileChange>> loaded = new HashMap<>();
        FileDiff missing = FileDiff.empty();
        for (Page page : wanted) {
            Map<Integer, FileChange> known = pages.get(page);
            loaded.put(page, known != null ? known : new HashMap<>());
            if (known == null) {
                missing.addAll(
                        Objects.requireNonNull(listingsByManifest.get(page.manifest())),
                        position -> position / PAGE_ENTRIES == page.number());
            }
        }
        Sources.forEach(new ChangeFinder(step, manifests, lookup, Set.of()).all(missing), change -> {
            DataFile file = change.slice().file();
            int position = ManifestSlice.positionOf(file);
            Objects.requireNonNull(loaded.get(Page.of(new FileReference.Entry(file.manifestLocation(), position))))
                    .put(position, change);
        });
        long total = weight;
        for (Map.Entry<Page, Map<Integer, FileChange>> page : loaded.entrySet()) {
            total += pages.put(page.getKey(), page.getValue()) == null ? weightOf(page.getValue()) : 0;
        }
        while (total > KEPT_FILES && pages.size() > 1) {
            total -= weightOf(pages.pollFirstEntry().getValue());
        }
        if (memory.tryReserve(ManifestScanner.FILE_BYTES * (total - weight))) {
            weight = total;
        } else {
            pages.clear();
            memory.release(ManifestScanner.FILE_BYTES * weight);
            weight = 0;
        }
        return loaded;
    }

    private static long weightOf(Map<Integer, FileChange> page) {
        return 1 + page.values().stream().mapToLong(ChangedFiles::weight).sum();
    }

    /** It goes on working for those that are using it, but keeps nothing more. */
    void release() {
        memory.close();
    }
}
