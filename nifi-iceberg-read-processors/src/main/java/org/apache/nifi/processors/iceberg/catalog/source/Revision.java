package org.apache.nifi.processors.iceberg.catalog.source;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What tells one state of a table's entry in a catalog from the next: an ETag, or the location of a metadata file whose name is
 * never used again. A load that meets the known one ends early.
 */
public final class Revision {
    /** Iceberg's REST classes stand between the caller and the request, and pass nothing on. */
    private static final ThreadLocal<@Nullable Revision> CURRENT = new ThreadLocal<>();

    private final @Nullable String known;
    private volatile @Nullable String seen;

    private static final class Unchanged extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Unchanged() {
            super(null, null, false, false);
        }
    }

    public Revision(@Nullable String known) {
        this.known = known;
    }

    /** Null if the catalog has none. */
    public @Nullable String seen() {
        return seen;
    }

    public boolean isUnchanged() {
        return known != null && known.equals(seen);
    }

    /** Empty also if the table is unchanged. */
    public <T> Optional<T> unlessUnchanged(Supplier<Optional<T>> load) {
        CURRENT.set(this);
        try {
            return load.get();
        } catch (Unchanged unchanged) {
            return Optional.empty();
        } finally {
            CURRENT.remove();
        }
    }

    /** That of the load on this thread. */
    public static Optional<String> known() {
        return Optional.ofNullable(CURRENT.get()).map(revision -> revision.known);
    }

    /** Ends the load on this thread if it knows this revision. */
    public static void see(@Nullable String present) {
        Revision revision = CURRENT.get();
        if (revision != null) {
            revision.seen = present;
            if (revision.isUnchanged()) {
                throw new Unchanged();
            }
        }
    }
}
