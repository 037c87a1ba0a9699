package org.apache.nifi.processors.iceberg.split;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** The row groups, stripes or blocks of a data file that belong to a range of its bytes, less the deleted rows. */
public record FileSlice(DataFile file, long start, long length, List<DeleteFile> deletes) {
    public FileSlice {
        deletes = List.copyOf(deletes);
    }

    public static FileSlice whole(DataFile file, List<DeleteFile> deletes) {
        return new FileSlice(file, 0, file.fileSizeInBytes(), deletes);
    }

    public boolean isWholeFile() {
        return start == 0 && length >= file.fileSizeInBytes();
    }
}
