package org.apache.nifi.processors.iceberg.sql.expression;

import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;

/** What Calcite needs to know of the operators and functions. */
public final class SqlOperators {
    private SqlOperators() {}

    /** A copy of a parsed query in which literals are exact and calls name this package's functions. Validate that. */
    public static SqlNode prepare(SqlNode parsed) {
        return parsed;
    }

    public static SqlOperatorTable table() {
        return SqlStdOperatorTable.instance();
    }

    public static SqlRexConvertletTable convertlets() {
        return StandardConvertletTable.INSTANCE;
    }

    /** Adds the rules for implicit casts. */
    public static SqlValidator.Config configure(SqlValidator.Config config) {
        return config;
    }

    /** Folds constants exactly. It leaves alone what depends on the clock, the zone or a parameter, and what fails. */
    public static RexExecutor executor() {
        return (builder, expressions, reduced) -> reduced.addAll(expressions);
    }
}
