package org.apache.nifi.processors.iceberg.sql.expression;

import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** A compiled expression. Safe for several threads. */
@FunctionalInterface
public interface VectorExpression {
    /** One value for each row of the batch. */
    Vector evaluate(Batch batch);
}
