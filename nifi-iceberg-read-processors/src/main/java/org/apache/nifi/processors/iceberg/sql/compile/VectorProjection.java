package org.apache.nifi.processors.iceberg.sql.compile;

import java.util.List;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** Compiled expressions that compute what they have in common only once. Safe for several threads. */
@FunctionalInterface
public interface VectorProjection {
    /** One vector for each expression, each with one value for each row of the batch. */
    List<Vector> evaluate(Batch batch);
}
