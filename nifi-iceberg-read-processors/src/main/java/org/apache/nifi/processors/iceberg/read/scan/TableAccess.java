package org.apache.nifi.processors.iceberg.read.scan;

import java.io.IOException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.read.column.TableFields;
import org.apache.nifi.processors.iceberg.read.file.FileBytes;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;

/** What all scans of one {@code SliceReader} share. */
public record TableAccess(TableFields fields, FileIO io, ReadOptions options) {
    /** The file with its tail in memory. */
    FileBytes fetch(ContentFile<?> file, long length) throws IOException {
        FileBytes fetched = new FileBytes(io, file, length, options);
        try {
            fetched.keepTail();
            return fetched;
        } catch (IOException | RuntimeException failure) {
            try (fetched) {
                throw failure;
            }
        }
    }
}
