package org.apache.nifi.processors.iceberg.plan;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** Reads the files of listings, in order. */
record Manifests(FileIO io, TableLayout layout, Cancellation cancellation, AtomicBoolean miscounted) {
    /** Reading a manifest is mostly waiting for storage, so this does not follow the number of cores. */
    private static final int READ_AT_ONCE = 4;

    private static final int FILES_READ_AHEAD = 256;

    static Manifests of(PinnedTable table, Cancellation cancellation) {
        return new Manifests(table.table().io(), new TableLayout(table), cancellation, new AtomicBoolean());
    }

    /** Whether all row counts that were read so far agree: the files', their manifests' and their snapshots'. */
    boolean countsAgree() {
        return !miscounted.get();
    }

    List<ManifestFile> listOf(Snapshot snapshot) {
        List<ManifestFile> listed = ManifestLists.read(snapshot, io);
        long total = SnapshotTotals.count(snapshot, SnapshotSummary.TOTAL_RECORDS_PROP);
        long[] rows = listed.stream()
                .filter(manifest -> manifest.content() == ManifestContent.DATA)
                .mapToLong(ManifestLists::liveRows)
                .toArray();
        if (total >= 0
                && Arrays.stream(rows).allMatch(count -> count >= 0)
                && Arrays.stream(rows).sum() != total) {
            miscounted.set(true);
        }
        return listed;
    }

    /** The table for those of Iceberg's classes that read manifests themselves. */
    Table readable(Table table) {
        return ManifestInput.through(table, layout);
    }

    Source<ContentFile<?>> files(Listing listing, boolean statistics) {
        List<ContentFile<?>> deleted = listing.deletedEntries();
        Source<ContentFile<?>> entries = deleted != null
                ? Source.of(deleted)
                : new ManifestEntries(listing.manifest(), io, layout, statistics, () -> miscounted.set(true));
        return entries.map(file -> {
            cancellation.check();
            return listing.positions().test(Listing.positionOf(file)) ? file : null;
        });
    }

    /** @param choice runs on several threads, and returns null to leave a file out */
    <T> Source<T> files(List<Listing> listings, boolean statistics, Function<ContentFile<?>, @Nullable T> choice) {
        return readAhead(listings, listing -> files(listing, statistics).map(choice));
    }

    <T> Source<T> readAhead(List<Listing> listings, Function<Listing, Source<T>> open) {
        if (listings.size() < READ_AT_ONCE) {
            return Source.<Listing>of(listings).flatMap(open);
        }
        Workers workers = new Workers("Iceberg planning", READ_AT_ONCE);
        Source<T> files =
                workers.readAhead(Source.<Listing>of(listings), open, file -> 1, FILES_READ_AHEAD, cancellation);
        return new Source<>() {
            @Override
            public @Nullable T next() {
                return files.next();
            }

            @Override
            public void close() {
                try (workers) {
                    files.close();
                }
            }
        };
    }
}
