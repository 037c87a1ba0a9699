package org.apache.nifi.processors.iceberg.split;

import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * A split as it travels in a FlowFile. It names files of a table, and holds no credential.
 *
 * @param key the split's {@link Split#key()}
 * @param changes the phase if it is a {@link ChangeSplit}, or null if it is a {@link RowSplit}
 */
public record SplitDocument(
        TableIdentifier table,
        String tableUuid,
        ReadSpec spec,
        String key,
        @Nullable Phase changes,
        List<FileReference> files) {
    public SplitDocument {
        files = List.copyOf(files);
    }

    public static SplitDocument of(TableIdentifier table, String tableUuid, ReadSpec spec, Split split) {
        return new SplitDocument(
                table,
                tableUuid,
                spec,
                split.key(),
                split instanceof ChangeSplit ? split.phase() : null,
                split.slices().stream().map(FileReference::of).toList());
    }
}
