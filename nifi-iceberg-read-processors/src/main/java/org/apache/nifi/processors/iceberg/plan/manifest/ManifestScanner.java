package org.apache.nifi.processors.iceberg.plan.manifest;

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
public record ManifestScanner(FileIO io, TableLayout layout, Cancellation cancellation, AtomicBoolean miscounted) {
    /** Reading a manifest is mostly waiting for storage, so this does not follow the number of cores. */
    private static final int READ_AT_ONCE = 4;

    private static final int FILES_READ_AHEAD = 256;

    public static ManifestScanner of(PinnedTable table, Cancellation cancellation) {
        return new ManifestScanner(table.table().io(), new TableLayout(table), cancellation, new AtomicBoolean());
    }

    /** Whether all row counts that were read so far agree: the files', their manifests' and their snapshots'. */
    public boolean countsAgree() {
        return !miscounted.get();
    }

    public List<ManifestFile> listOf(Snapshot snapshot) {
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
    public Table readable(Table table) {
        return ManifestInput.through(table, layout);
    }

    public Source<ContentFile<?>> files(ManifestSlice listing, boolean statistics) {
        List<ContentFile<?>> deleted = listing.deletedEntries();
        Source<ContentFile<?>> entries = deleted != null
                ? Source.of(deleted)
                : new ManifestEntries(listing.manifest(), io, layout, statistics, () -> miscounted.set(true));
        return entries.map(file -> {
            cancellation.check();
            return listing.positions().test(ManifestSlice.positionOf(file)) ? file : null;
        });
    }

    /** @param choice runs on several threads, and returns null to leave a file out */
    public <T> Source<T> files(
            List<ManifestSlice> listings, boolean statistics, Function<ContentFile<?>, @Nullable T> choice) {
        return readAhead(listings, listing -> files(listing, statistics).map(choice));
    }

    public <T> Source<T> readAhead(List<ManifestSlice> listings, Function<ManifestSlice, Source<T>> open) {
        if (listings.size() < READ_AT_ONCE) {
            return Source.<ManifestSlice>of(listings).flatMap(open);
        }
        Workers workers = new Workers("Iceberg planning", READ_AT_ONCE);
        Source<T> files =
                workers.readAhead(Source.<ManifestSlice>of(listings), open, file -> 1, FILES_READ_AHEAD, cancellation);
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
