package org.apache.nifi.processors.iceberg.sql.context;

import java.util.List;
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
}
