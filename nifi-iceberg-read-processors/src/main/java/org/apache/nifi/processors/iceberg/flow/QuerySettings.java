package org.apache.nifi.processors.iceberg.flow;

import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.sql.operator.MemoryPool;

/**
 * What QueryIceberg's properties ask for.
 *
 * @param timeout for each query, without its time under back pressure; zero for none
 */
public record QuerySettings(
        List<Query> queries,
        ZoneId zone,
        Duration timeout,
        MemoryPool memory,
        boolean includeEmptyResults,
        OutputSettings output) {
    /** A query, and the relationship of its name. */
    public record Query(Relationship relationship, SqlQuery sql) {}
}
