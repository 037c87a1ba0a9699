package org.apache.nifi.processors.iceberg.plan;

import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** Finds the files that a stored split names in the table's own manifests, and refuses any that are not there. */
public final class SplitResolver {
    public Split resolve(Table table, SplitDocument document, Cancellation cancellation) {
        throw new UnsupportedOperationException();
    }
}
