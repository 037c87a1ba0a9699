package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestScanner;
import org.apache.nifi.processors.iceberg.plan.manifest.ManifestSlice;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.jspecify.annotations.Nullable;

/** What a step does to the files of one kind: data files, or delete files. */
record FileDiff(List<ManifestSlice> removed, List<ManifestSlice> kept, List<ManifestSlice> added) {
    /** A file that comes back with another sequence number has other deletes, so it counts as another file. */
    private record Identity(
            String location,
            @Nullable Long offset,
            @Nullable Long sequence,
            int specId) {
        static Identity of(ContentFile<?> file) {
            Long offset = file instanceof DeleteFile delete ? delete.contentOffset() : null;
            return new Identity(file.location(), offset, file.dataSequenceNumber(), file.specId());
        }
    }

    /** An entry of an earlier manifest, and before it any other entries for the same file. */
    private record Place(
            BitSet unmatched, int position, @Nullable Place duplicate) {}

    /**
     * Compares the live files of the manifests that only one side has. It does not rely on the entries' statuses,
     * which writers keep with varying care.
     */
    static FileDiff between(List<ManifestFile> before, List<ManifestFile> after, ManifestScanner manifests) {
        Map<String, Integer> onlyBefore = new HashMap<>();
        before.forEach(manifest -> onlyBefore.merge(manifest.path(), 1, Integer::sum));
        List<ManifestSlice> kept = new ArrayList<>();
        List<ManifestSlice> written = new ArrayList<>();
        List<ManifestSlice> all = after.stream().map(ManifestSlice::live).toList();
        all.forEach(listing -> (take(onlyBefore, listing.manifest()) ? kept : written).add(listing));
        List<ManifestSlice> replaced = before.stream()
                .filter(manifest -> take(onlyBefore, manifest))
                .map(ManifestSlice::live)
                .filter(listing -> !listing.isEmpty())
                .toList();
        if (replaced.isEmpty() || written.isEmpty()) {
            return new FileDiff(replaced, kept, written);
        }

        Map<Identity, Place> places = new HashMap<>();
        Map<String, BitSet> gone = new HashMap<>();
        Sources.forEach(manifests.files(replaced, false, file -> file), file -> {
            BitSet unmatched = gone.computeIfAbsent(file.manifestLocation(), path -> new BitSet());
            unmatched.set(ManifestSlice.positionOf(file));
            places.compute(
                    Identity.of(file),
                    (identity, earlier) -> new Place(unmatched, ManifestSlice.positionOf(file), earlier));
        });
        Map<String, BitSet> fresh = new HashMap<>();
        Map<String, BitSet> carried = new HashMap<>();
        Sources.forEach(manifests.files(written, false, file -> file), file -> {
            Place place = places.remove(Identity.of(file));
            if (place != null) {
                place.unmatched().clear(place.position());
                if (place.duplicate() != null) {
                    places.put(Identity.of(file), place.duplicate());
                }
            }
            (place == null ? fresh : carried)
                    .computeIfAbsent(file.manifestLocation(), path -> new BitSet())
                    .set(ManifestSlice.positionOf(file));
        });
        // In the order of the list, as CommitRecord has them, so that a cursor outlives the parent's expiry.
        Set<ManifestSlice> shared = new HashSet<>(kept);
        List<ManifestSlice> sharedOrCarried = all.stream()
                .flatMap(listing ->
                        shared.contains(listing) ? Stream.of(listing) : select(List.of(listing), carried).stream())
                .toList();
        return new FileDiff(select(replaced, gone), sharedOrCarried, select(written, fresh));
    }

    private static boolean take(Map<String, Integer> counts, ManifestFile manifest) {
        int count = counts.getOrDefault(manifest.path(), 0);
        if (count > 0) {
            counts.put(manifest.path(), count - 1);
        }
        return count > 0;
    }

    private static List<ManifestSlice> select(List<ManifestSlice> listings, Map<String, BitSet> positionsByManifest) {
        List<ManifestSlice> selected = new ArrayList<>();
        for (ManifestSlice listing : listings) {
            BitSet positions = positionsByManifest.get(listing.manifest().path());
            if (positions != null && !positions.isEmpty()) {
                selected.add(ManifestSlice.live(listing.manifest(), positions));
            }
        }
        return selected;
    }

    /** With lists to fill. */
    static FileDiff empty() {
        return new FileDiff(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    void addAll(FileDiff other, IntPredicate positions) {
        other.removed.forEach(listing -> removed.add(listing.only(positions)));
        other.kept.forEach(listing -> kept.add(listing.only(positions)));
        other.added.forEach(listing -> added.add(listing.only(positions)));
    }

    FileDiff reversed() {
        return new FileDiff(added, kept, removed);
    }

    boolean isEmpty() {
        return removed.isEmpty() && kept.isEmpty() && added.isEmpty();
    }

    List<ManifestSlice> changed() {
        return Stream.concat(removed.stream(), added.stream()).toList();
    }
}
