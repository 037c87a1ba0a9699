package org.apache.nifi.processors.iceberg.sql.context;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.jspecify.annotations.Nullable;

/** The tables that a query can name. */
@FunctionalInterface
public interface TableResolver {
    /**
     * The table, pinned to the same snapshot for the whole trigger. Throws if there is none of that name.
     *
     * @param name the table's name alone, or its whole namespace and then its name
     */
    PinnedTable resolve(List<String> name);

    /** Null unless the name stands for rows that no catalog has. */
    default @Nullable HeldTable held(List<String> name) {
        return null;
    }

    default Optional<ViewMetadata> view(List<String> name) {
        return Optional.empty();
    }

    /** The namespace that a name is in. */
    default List<String> namespaceOf(List<String> name) {
        return name.subList(0, name.size() - 1);
    }

    /** @param namespace empty for the top level of namespaces, and for the tables and views of the default one */
    default List<TableIdentifier> list(CatalogEntry kind, List<String> namespace) {
        return List.of();
    }
}
