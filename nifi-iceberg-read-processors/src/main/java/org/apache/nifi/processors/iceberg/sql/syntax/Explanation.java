package org.apache.nifi.processors.iceberg.sql.syntax;

/** What a statement gives in place of its query's rows. */
public enum Explanation {
    NONE,
    /** DESCRIBE. */
    COLUMNS,
    /** EXPLAIN. */
    PLAN,
    /** EXPLAIN ANALYZE. */
    PROFILE
}
