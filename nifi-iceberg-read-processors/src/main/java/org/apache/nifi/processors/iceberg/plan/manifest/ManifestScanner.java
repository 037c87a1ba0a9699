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
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.work.ReadAhead;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Sources;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** Reads the files of listings, in order. */
public record ManifestScanner(FileIO io, TableLayout layout, Resources resources, AtomicBoolean miscounted) {
    /** Reading a manifest is mostly waiting for storage, so this does not follow the number of cores. */
    private static final int READ_AT_ONCE = 4;

    private static final int FILES_READ_AHEAD = 256;

    /** About how much heap a file without statistics takes. */
    public static final long FILE_BYTES = 640;

    public static ManifestScanner of(PinnedTable table, Resources resources) {
        return new ManifestScanner(table.table().io(), new TableLayout(table), resources, new AtomicBoolean());
    }

    /** Whether all row counts that were read so far agree: the files', their manifests' and their snapshots'. */
    public boolean countsAgree() {
        return !miscounted.get();
    }

    public List<ManifestFile> listOf(Snapshot snapshot) {
        List<ManifestFile> listed = cachedListOf(snapshot);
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

    private record ManifestList(List<ManifestFile> manifests) {}

    private List<ManifestFile> cachedListOf(Snapshot snapshot) {
        if (snapshot.manifestListLocation() == null) {
            return ManifestLists.read(snapshot, io);
        }
        // The FileIO refuses what this table may not name.
        Object key = List.of(io.newInputFile(snapshot.manifestListLocation()).location(), snapshot.snapshotId());
        ManifestList list = resources.cache().find(key, ManifestList.class);
        if (list == null) {
            list = new ManifestList(ManifestLists.read(snapshot, io));
            resources.cache().keep(key, list, 2 * FILE_BYTES * list.manifests().size());
        }
        return list.manifests();
    }

    /** The table for those of Iceberg's classes that read manifests themselves. */
    public Table readable(Table table) {
        return ManifestInput.through(table, layout);
    }

    public Source<ContentFile<?>> files(ManifestSlice listing, boolean statistics) {
        List<ContentFile<?>> deleted = listing.deletedEntries();
        Source<ContentFile<?>> entries =
                deleted != null ? Source.of(deleted) : CachedEntries.of(listing.manifest(), statistics, this);
        return entries.map(file -> {
            resources.check();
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
        Workers workers = new Workers(READ_AT_ONCE, resources.memory()::isTight);
        ReadAhead.Job<ManifestSlice, T> job = new ReadAhead.Job<>() {
            @Override
            public Source<T> open(ManifestSlice listing) {
                return open.apply(listing);
            }

            @Override
            public long bytesOf(T file) {
                return 1;
            }

            @Override
            public boolean waitsForStorage() {
                return true;
            }
        };
        return Sources.whenClosed(
                new ReadAhead<>(workers, Source.<ManifestSlice>of(listings), job, () -> FILES_READ_AHEAD, resources),
                workers::close);
    }
}
