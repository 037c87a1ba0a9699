package org.apache.nifi.processors.iceberg.sql;

import org.apache.iceberg.Schema;
import org.apache.nifi.processors.iceberg.filter.RowFilter;

/** The text of a WHERE clause, parsed but not yet bound to a table. */
public final class SqlCondition {
    private SqlCondition() {}

    /** Refuses text that is not one condition, with the line, the column and the cause. */
    public static SqlCondition parse(String text) {
        throw new UnsupportedOperationException();
    }

    public RowFilter bind(Schema schema, SqlClock clock) {
        throw new UnsupportedOperationException();
    }
}
