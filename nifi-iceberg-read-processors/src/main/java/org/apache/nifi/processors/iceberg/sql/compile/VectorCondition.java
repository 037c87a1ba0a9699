package org.apache.nifi.processors.iceberg.sql.compile;

import org.apache.nifi.processors.iceberg.batch.Batch;

/** A compiled condition. Safe for several threads. */
@FunctionalInterface
public interface VectorCondition {
    /** The rows, ascending, for which the condition is TRUE. */
    int[] matches(Batch batch);
}
