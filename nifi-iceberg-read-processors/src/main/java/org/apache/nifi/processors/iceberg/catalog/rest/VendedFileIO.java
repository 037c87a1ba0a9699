package org.apache.nifi.processors.iceberg.catalog.rest;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.storage.file.RemoteFile;
import org.jspecify.annotations.Nullable;

/** Collects what Iceberg hands a table's FileIO while it loads the table, and afterwards reads through the storage. */
final class VendedFileIO implements ReadOnlyFileIO, SupportsStorageCredentials {
    private static final long serialVersionUID = 1L;

    private transient volatile Grant grant;
    private transient volatile @Nullable FileIO storage;

    VendedFileIO(Map<String, String> properties) {
        this.grant = new Grant(properties, List.of());
    }

    Grant grant() {
        return grant;
    }

    void readThrough(FileIO io) {
        storage = io;
    }

    @Override
    public void setCredentials(List<StorageCredential> credentials) {
        grant = grant.with(credentials);
    }

    /** Empty, like the properties. */
    @Override
    public List<StorageCredential> credentials() {
        return List.of();
    }

    @Override
    public InputFile newInputFile(String location) {
        return newInputFile(location, RemoteFile.UNKNOWN_LENGTH);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return Objects.requireNonNull(storage).newInputFile(location, length);
    }
}
