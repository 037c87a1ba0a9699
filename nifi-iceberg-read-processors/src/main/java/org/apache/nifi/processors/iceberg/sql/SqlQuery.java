package org.apache.nifi.processors.iceberg.sql;

/** A SELECT that is parsed once, and keeps its plan for as long as that holds. Safe for several threads. */
public final class SqlQuery {
    private SqlQuery() {}

    /** Refuses text that is not one query, with the line, the column and the cause. */
    public static SqlQuery parse(String text) {
        throw new UnsupportedOperationException();
    }

    /** Binds the query to the tables and plans their scans. No data file is opened before rows are asked for. */
    public QueryResult open(QueryContext context) {
        throw new UnsupportedOperationException();
    }
}
