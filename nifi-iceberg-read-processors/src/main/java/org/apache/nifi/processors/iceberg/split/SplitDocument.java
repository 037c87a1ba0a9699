package org.apache.nifi.processors.iceberg.split;

import org.apache.iceberg.catalog.TableIdentifier;

/** A split as it travels in a FlowFile. It names files of a table, and holds no credential. */
public record SplitDocument(TableIdentifier table, String tableUuid, ReadSpec spec) {
    public static SplitDocument of(TableIdentifier table, String tableUuid, ReadSpec spec, Split split) {
        throw new UnsupportedOperationException();
    }
}
