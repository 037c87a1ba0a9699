package org.apache.nifi.processors.iceberg.plan;

import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * Some of the files that one manifest lists.
 *
 * @param positions which of its entries
 * @param deletedEntries the entries to choose from, if they are those marked as deleted and not the live ones
 */
record Listing(
        ManifestFile manifest,
        IntPredicate positions,
        @Nullable List<ContentFile<?>> deletedEntries) {
    static Listing live(ManifestFile manifest) {
        return new Listing(manifest, position -> true, null);
    }

    static Listing live(ManifestFile manifest, BitSet positions) {
        return new Listing(manifest, positions::get, null);
    }

    static Listing deleted(ManifestFile manifest, List<ContentFile<?>> entries) {
        return new Listing(manifest, position -> true, entries);
    }

    static int positionOf(ContentFile<?> file) {
        return Math.toIntExact(file.pos());
    }

    Listing only(IntPredicate wanted) {
        return new Listing(manifest, positions.and(wanted), deletedEntries);
    }

    boolean isEmpty() {
        return deletedEntries == null && !manifest.hasAddedFiles() && !manifest.hasExistingFiles();
    }

    /** Whether the partition summaries cover these files. Some writers leave them blank, which reads as "no value". */
    boolean isSummarized() {
        List<ManifestFile.PartitionFieldSummary> summaries = manifest.partitions();
        return deletedEntries == null
                && summaries != null
                && summaries.stream()
                        .allMatch(summary -> summary.lowerBound() != null
                                || summary.containsNull()
                                || Boolean.TRUE.equals(summary.containsNaN()));
    }
}
