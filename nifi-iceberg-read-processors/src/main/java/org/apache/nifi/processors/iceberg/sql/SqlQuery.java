package org.apache.nifi.processors.iceberg.sql;

import org.apache.nifi.processors.iceberg.sql.plan.PreparedQuery;

/** A SELECT that is parsed once, and keeps its plan for as long as that holds. Safe for several threads. */
public final class SqlQuery {
    private final PreparedQuery prepared;

    private SqlQuery(PreparedQuery prepared) {
        this.prepared = prepared;
    }

    /** Refuses text that is not one query, with the line, the column and the cause. */
    public static SqlQuery parse(String text) {
        return new SqlQuery(new PreparedQuery(text));
    }

    /** The number of its question marks. */
    public int parameterCount() {
        return prepared.parameterCount();
    }

    /** Binds the query to the tables and plans their scans. No data file is opened before rows are asked for. */
    public QueryResult open(QueryContext context) {
        return prepared.open(context);
    }

    /** The plan of the last run, or the text before the first. */
    @Override
    public String toString() {
        return prepared.toString();
    }
}
