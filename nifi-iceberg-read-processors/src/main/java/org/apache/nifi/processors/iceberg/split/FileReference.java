package org.apache.nifi.processors.iceberg.split;

import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * Where a table lists a data file, and which part of it is meant.
 *
 * @param entry null if a catalog planned the read, which does not say where a file is listed
 * @param range null for the whole file
 */
public record FileReference(
        String path, @Nullable Entry entry, @Nullable Range range) {
    /** @param position counted from 0, over entries of every status */
    public record Entry(String manifest, int position) {}

    public record Range(long start, long length) {}

    static FileReference of(FileSlice slice) {
        DataFile file = slice.file();
        return new FileReference(
                file.location(),
                file.manifestLocation() == null
                        ? null
                        : new Entry(file.manifestLocation(), Math.toIntExact(file.pos())),
                slice.isWholeFile() ? null : new Range(slice.start(), slice.length()));
    }
}
