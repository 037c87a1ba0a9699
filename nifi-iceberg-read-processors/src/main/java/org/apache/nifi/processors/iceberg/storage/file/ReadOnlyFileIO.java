package org.apache.nifi.processors.iceberg.storage.file;

import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;

/** A FileIO that changes nothing and owns nothing, so it is of no matter when Iceberg closes it. */
public interface ReadOnlyFileIO extends FileIO {
    @Override
    default OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("This bundle does not write " + location);
    }

    @Override
    default void deleteFile(String location) {
        throw new UnsupportedOperationException("This bundle does not delete " + location);
    }

    /** Empty, as the real ones hold secrets. */
    @Override
    default Map<String, String> properties() {
        return Map.of();
    }
}
