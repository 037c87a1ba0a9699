package org.apache.nifi.processors.iceberg.catalog.source;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;

/** One kind of catalog. */
public interface CatalogClient extends AutoCloseable {
    /** Empty if there is no table of exactly this name. */
    Optional<Table> find(TableIdentifier name);

    /** The last levels of the namespaces directly in this one. */
    List<String> namespaces(Namespace parent);

    List<String> tableNames(Namespace namespace);

    /** Asked of each name that is shown to a user as a namespace, or as a table. */
    default boolean isEntry(CatalogEntry kind, TableIdentifier listed) {
        return true;
    }

    default Optional<ViewMetadata> findView(TableIdentifier name) {
        return Optional.empty();
    }

    default List<String> viewNames(Namespace namespace) {
        return List.of();
    }

    default void probe() {
        namespaces(Namespace.empty());
    }

    @Override
    default void close() {}
}
