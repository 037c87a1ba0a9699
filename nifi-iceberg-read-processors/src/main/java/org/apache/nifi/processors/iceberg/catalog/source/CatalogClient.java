package org.apache.nifi.processors.iceberg.catalog.source;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** One kind of catalog. */
public interface CatalogClient extends AutoCloseable {
    /** Empty if there is no table of exactly this name. */
    Optional<Table> find(TableIdentifier name);

    /** The last levels of the namespaces directly in this one. */
    List<String> namespaces(Namespace parent);

    List<String> tableNames(Namespace namespace);

    default void probe() {
        namespaces(Namespace.empty());
    }

    @Override
    default void close() {}
}
