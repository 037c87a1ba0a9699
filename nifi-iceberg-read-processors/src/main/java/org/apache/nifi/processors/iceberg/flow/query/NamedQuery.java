package org.apache.nifi.processors.iceberg.flow.query;

import java.util.function.Supplier;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;

/**
 * A query, and the relationship of its name.
 *
 * @param sql parses it when it is asked, so that an error in one query costs the others nothing
 */
public record NamedQuery(Relationship relationship, Supplier<SqlQuery> sql) {}
