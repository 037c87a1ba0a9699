package org.apache.nifi.processors.iceberg.storage;

import java.io.UncheckedIOException;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.nifi.processors.iceberg.storage.driver.Grant;
import org.apache.nifi.processors.iceberg.storage.driver.StorageContext;
import org.apache.nifi.processors.iceberg.storage.driver.StorageDriver;
import org.apache.nifi.processors.iceberg.storage.file.FileIOStore;
import org.apache.nifi.processors.iceberg.storage.file.ReadOnlyFileIO;
import org.apache.nifi.processors.iceberg.storage.file.Store;

/** Iceberg's in-memory FileIO under the scheme {@code memory}, which can be made to break off. */
public final class MemoryDriver implements StorageDriver {
    static final AtomicInteger FAULTS = new AtomicInteger();

    @Override
    public Set<String> schemes() {
        return Set.of("memory");
    }

    @Override
    public StorageDriver.Connection connect(StorageContext context) {
        FileIO files = new InMemoryFileIO();
        ReadOnlyFileIO unreliable = location -> {
            if (FAULTS.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                throw new UncheckedIOException(new SocketException("Connection reset"));
            }
            return files.newInputFile(location);
        };
        return new StorageDriver.Connection() {
            @Override
            public Store store(String location, Grant grant) {
                return new FileIOStore(unreliable);
            }

            @Override
            public void close() {
                files.close();
            }
        };
    }
}
