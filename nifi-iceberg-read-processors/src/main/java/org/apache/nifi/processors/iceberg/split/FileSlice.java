package org.apache.nifi.processors.iceberg.split;

import java.util.List;
import java.util.OptionalLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;

/** The row groups, stripes or blocks of a data file that belong to a range of its bytes, less the deleted rows. */
public record FileSlice(DataFile file, long start, long length, List<DeleteFile> deletes) {
    /**
     * Where the last slice of a cut file ends, since the recorded size may be too small. It leaves room for the sums
     * that file readers make.
     */
    public static final long OPEN_END = 1L << 52;

    public FileSlice {
        deletes = List.copyOf(deletes);
    }

    public static FileSlice whole(DataFile file, List<DeleteFile> deletes) {
        return new FileSlice(file, 0, file.fileSizeInBytes(), deletes);
    }

    public boolean isWholeFile() {
        return start == 0 && length >= file.fileSizeInBytes();
    }

    /** How much of the file's recorded size lies in the range. */
    public long bytes() {
        return Math.max(0, Math.min(length, file.fileSizeInBytes() - start));
    }

    /** The number of live rows, if metadata proves it. */
    public OptionalLong exactRows() {
        long rows = file.recordCount();
        if (!isWholeFile() || rows <= 0) {
            return OptionalLong.empty();
        }
        if (deletes.isEmpty()) {
            return OptionalLong.of(rows);
        }
        // Other delete files may name a row twice, or rows of other files.
        boolean oneVector = deletes.size() == 1 && deletes.getFirst().format() == FileFormat.PUFFIN;
        return oneVector ? OptionalLong.of(rows - deletes.getFirst().recordCount()) : OptionalLong.empty();
    }

    FileSlice range(long newStart, long newLength) {
        return new FileSlice(file, newStart, newLength, deletes);
    }
}
