package org.apache.nifi.processors.iceberg.flow.table;

import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processors.iceberg.name.TableLabels;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a reader that decide when rows come, and not which.
 *
 * @param mostSteps in one run
 * @param acceptedSchemas null if no change of schema holds a table
 */
public record FollowOptions(long mostSteps, @Nullable TableLabels acceptedSchemas, TableLabels reloads) {
    /** What Reload Tables says of a table; null if it does not name it. */
    @Nullable
    String reloadOf(TableIdentifier table) {
        List<String> labels = reloads.of(table);
        return labels.isEmpty() ? null : String.join(",", labels);
    }
}
