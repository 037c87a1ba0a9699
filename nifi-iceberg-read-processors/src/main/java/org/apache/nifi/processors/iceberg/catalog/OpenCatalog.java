package org.apache.nifi.processors.iceberg.catalog;

import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** One processor's own connection to a catalog. Safe for several threads. */
public interface OpenCatalog extends AutoCloseable {
    /**
     * Loads the table's current metadata. A name in another letter case is accepted if only one table matches. The
     * table's FileIO retries and renews its credentials for as long as the table is held.
     */
    Table load(TableIdentifier name);

    /** Returns if the catalog answers and accepts the credentials. */
    void probe();

    @Override
    void close();
}
