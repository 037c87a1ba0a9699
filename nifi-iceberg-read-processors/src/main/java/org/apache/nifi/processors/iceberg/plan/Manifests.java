package org.apache.nifi.processors.iceberg.plan;

import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;
import org.apache.nifi.processors.iceberg.work.Workers;
import org.jspecify.annotations.Nullable;

/** Reads the files of listings, in order. */
record Manifests(FileIO io, TableLayout layout, Cancellation cancellation) {
    /** Reading a manifest is mostly waiting for storage, so this does not follow the number of cores. */
    private static final int READ_AT_ONCE = 4;

    private static final int FILES_READ_AHEAD = 256;

    static Manifests of(Table table, Cancellation cancellation) {
        return new Manifests(table.io(), new TableLayout(table), cancellation);
    }

    Source<ContentFile<?>> files(Listing listing, boolean statistics) {
        List<ContentFile<?>> deleted = listing.deletedEntries();
        Source<ContentFile<?>> entries =
                deleted != null ? Source.of(deleted) : new ManifestEntries(listing.manifest(), io, layout, statistics);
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
