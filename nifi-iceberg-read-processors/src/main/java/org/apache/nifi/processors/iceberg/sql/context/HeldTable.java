package org.apache.nifi.processors.iceberg.sql.context;

import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;

/** Rows that a query can name as a table, though no catalog has them. */
public interface HeldTable {
    /** With unique field ids. */
    Types.StructType type();

    long size();

    /** Each can be read many times, and on any thread. */
    List<Supplier<Batch>> batches();
}
