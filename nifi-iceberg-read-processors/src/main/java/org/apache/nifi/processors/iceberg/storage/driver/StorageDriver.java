package org.apache.nifi.processors.iceberg.storage.driver;

import java.util.Set;
import org.apache.nifi.processors.iceberg.storage.file.Store;

/**
 * One kind of remote storage. Drivers are found through {@link java.util.ServiceLoader}. A driver makes single attempts:
 * retries, renewed credentials, resumed streams and read-ahead are all added above it. {@code FileIOStore} turns any
 * Iceberg FileIO into a store.
 */
public interface StorageDriver {
    /** In lower case. */
    Set<String> schemes();

    /** Is called once for each open catalog, when that first meets one of the schemes. */
    Connection connect(StorageContext context);

    interface Connection extends AutoCloseable {
        /** The store that holds a location, as seen with what the catalog grants and the user has set. */
        Store store(String location, Grant grant);

        @Override
        void close();
    }
}
