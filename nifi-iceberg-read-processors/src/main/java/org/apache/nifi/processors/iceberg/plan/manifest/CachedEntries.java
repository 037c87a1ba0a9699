package org.apache.nifi.processors.iceberg.plan.manifest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.nifi.processors.iceberg.resource.FileCache;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** The live files of one manifest, from the cache, or else put there once they have all been read. */
final class CachedEntries implements Source<ContentFile<?>> {
    private static final long BYTES_PER_COLUMN = 400;

    private final ManifestEntries entries;
    private final FileCache cache;
    private final Object key;
    private final AtomicBoolean miscounted;
    private @Nullable List<ContentFile<?>> read = new ArrayList<>();
    private long bytes;

    private record Listing(List<ContentFile<?>> files) {}

    private CachedEntries(ManifestEntries entries, FileCache cache, Object key, AtomicBoolean miscounted) {
        this.entries = entries;
        this.cache = cache;
        this.key = key;
        this.miscounted = miscounted;
    }

    static Source<ContentFile<?>> of(ManifestFile manifest, boolean statistics, ManifestScanner scanner) {
        // The FileIO refuses what this table may not name. An entry inherits from the manifest's own entry in its list.
        Object key = Arrays.asList(
                scanner.io().newInputFile(manifest).location(),
                manifest.length(),
                manifest.snapshotId(),
                manifest.sequenceNumber(),
                manifest.firstRowId(),
                ManifestLists.liveRows(manifest),
                scanner.layout().spec(manifest.partitionSpecId()).partitionType(),
                statistics);
        FileCache cache = scanner.resources().cache();
        Listing known = cache.find(key, Listing.class);
        return known != null
                ? Source.of(known.files())
                : new CachedEntries(
                        new ManifestEntries(
                                manifest,
                                scanner.io(),
                                scanner.layout(),
                                statistics,
                                () -> scanner.miscounted().set(true)),
                        cache,
                        key,
                        scanner.miscounted());
    }

    @Override
    public @Nullable ContentFile<?> next() {
        ContentFile<?> file = entries.next();
        if (read != null && file != null) {
            read.add(file);
            bytes += ManifestScanner.FILE_BYTES
                    + BYTES_PER_COLUMN
                            * (file.valueCounts() == null
                                    ? 0
                                    : file.valueCounts().size());
            // Until it is kept it is in no account, and several manifests are read at once.
            read = bytes > cache.mostBytes() / 4 ? null : read;
        } else if (read != null && !miscounted.get()) {
            cache.keep(key, new Listing(read), bytes);
        }
        return file;
    }

    @Override
    public void close() {
        entries.close();
    }
}
