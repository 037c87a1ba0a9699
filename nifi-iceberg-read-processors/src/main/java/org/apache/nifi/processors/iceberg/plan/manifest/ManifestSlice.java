package org.apache.nifi.processors.iceberg.plan.manifest;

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
public record ManifestSlice(
        ManifestFile manifest,
        IntPredicate positions,
        @Nullable List<ContentFile<?>> deletedEntries) {
    public static ManifestSlice live(ManifestFile manifest) {
        return new ManifestSlice(manifest, position -> true, null);
    }

    public static ManifestSlice live(ManifestFile manifest, BitSet positions) {
        return new ManifestSlice(manifest, positions::get, null);
    }

    public static ManifestSlice deleted(ManifestFile manifest, List<ContentFile<?>> entries) {
        return new ManifestSlice(manifest, position -> true, entries);
    }

    public static int positionOf(ContentFile<?> file) {
        return Math.toIntExact(file.pos());
    }

    public ManifestSlice only(IntPredicate wanted) {
        return new ManifestSlice(manifest, positions.and(wanted), deletedEntries);
    }

    public boolean isEmpty() {
        return deletedEntries == null && !manifest.hasAddedFiles() && !manifest.hasExistingFiles();
    }

    /** Whether the partition summaries cover these files. Some writers leave them blank, which reads as "no value". */
    public boolean isSummarized() {
        List<ManifestFile.PartitionFieldSummary> summaries = manifest.partitions();
        return deletedEntries == null
                && summaries != null
                && summaries.stream()
                        .allMatch(summary -> summary.lowerBound() != null
                                || summary.containsNull()
                                || Boolean.TRUE.equals(summary.containsNaN()));
    }
}
