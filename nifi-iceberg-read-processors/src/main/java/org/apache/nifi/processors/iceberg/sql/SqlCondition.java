package org.apache.nifi.processors.iceberg.sql;

import org.apache.iceberg.Schema;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.sql.plan.PreparedCondition;

/** The text of a WHERE clause, parsed but not yet bound to a table. */
public final class SqlCondition {
    private final PreparedCondition prepared;

    private SqlCondition(PreparedCondition prepared) {
        this.prepared = prepared;
    }

    /** Refuses text that is not one condition, with the line, the column and the cause. */
    public static SqlCondition parse(String text) {
        return new SqlCondition(new PreparedCondition(text));
    }

    /** Whether it names the current time. */
    public boolean readsClock() {
        return prepared.readsClock();
    }

    public RowFilter bind(Schema schema, SqlClock clock) {
        return prepared.bind(schema, clock);
    }
}
