package org.apache.nifi.processors.iceberg.catalog;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** One processor's own connection to a catalog. Safe for several threads. */
public interface OpenCatalog extends AutoCloseable {
    /**
     * Loads the table's current metadata. A name in another letter case is accepted if only one table matches. The
     * table's FileIO retries and renews its credentials for as long as the table is held.
     *
     * @param memory is charged with the metadata
     */
    Table load(TableIdentifier name, MemoryAccount memory);

    /** For a table that is held only for a moment. */
    default Table load(TableIdentifier name) {
        try (MemoryLease lease = MemoryBudget.shared().lease(Cancellation.NEVER, Monitor.NONE)) {
            return load(name, lease.essential("the metadata of table " + name));
        }
    }

    /** Empty if there is no Iceberg table of exactly this name, or if it is still at the known revision. */
    Optional<Table> find(TableIdentifier name, Revision revision, MemoryAccount memory);

    /** Sorted, and perhaps with names of things that are no Iceberg tables. The namespace may be in another letter case. */
    List<TableIdentifier> list(Namespace namespace);

    /** What SHOW gives, sorted. The namespace may be in another letter case. */
    List<TableIdentifier> show(CatalogEntry kind, Namespace namespace);

    /** Empty if there is no Iceberg view of exactly this name. */
    Optional<ViewMetadata> findView(TableIdentifier name);

    /** Returns if the catalog answers and accepts the credentials. */
    void probe();

    @Override
    void close();
}
