package org.apache.nifi.processors.iceberg.split;

import java.util.Objects;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;

/**
 * One range of one data file on both sides of a {@link Step}.
 *
 * @param before null if the step adds the file
 * @param after null if the step removes the file
 */
public record FileChange(
        @Nullable FileSlice before, @Nullable FileSlice after) {
    /** The later of the sides that exist. */
    public FileSlice slice() {
        return Objects.requireNonNull(after == null ? before : after);
    }

    /** Whether some rows may be live before the step and not after it. */
    public boolean mayLoseRows() {
        return mayBeLiveOnlyIn(before, after);
    }

    /** Whether some rows may be live after the step and not before it. */
    public boolean mayGainRows() {
        return mayBeLiveOnlyIn(after, before);
    }

    public FileChange range(long start, long length) {
        return new FileChange(
                before == null ? null : before.range(start, length), after == null ? null : after.range(start, length));
    }

    private static boolean mayBeLiveOnlyIn(@Nullable FileSlice side, @Nullable FileSlice other) {
        if (side == null || other == null) {
            return side != null;
        }
        // Unlike the files' own equals, this set compares their locations and offsets.
        return !DeleteFileSet.of(side.deletes()).containsAll(other.deletes());
    }
}
