package org.apache.nifi.processors.iceberg.sql.context;

import java.util.List;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.read.file.ReadOptions;

/**
 * What one run of a query works with.
 *
 * @param parameters the values of the query's question marks, in order
 * @param pushdown false to read every file and column, as the oracle for pushdown
 */
public record QueryContext(
        TableResolver tables,
        List<QueryParameter> parameters,
        SqlClock clock,
        MemoryPool memory,
        ReadOptions read,
        boolean pushdown) {}
