package org.apache.nifi.processors.iceberg.storage.file;

import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** A file under the name that the table's metadata has for it. Delete files name data files by that text. */
public record RenamedFile(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
        return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
        return file.newStream();
    }

    @Override
    public boolean exists() {
        return file.exists();
    }

    @Override
    public String toString() {
        return location;
    }
}
