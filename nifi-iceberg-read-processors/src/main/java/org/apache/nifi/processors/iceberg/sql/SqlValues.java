package org.apache.nifi.processors.iceberg.sql;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.compile.Parameters;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Single values, read from text as a query's parameters are. */
public final class SqlValues {
    private SqlValues() {}

    /** Gives a vector of one row, or null for text whose value the type cannot hold exactly. Safe for several threads. */
    public static Function<String, @Nullable Vector> parser(Type type, ZoneId zone) {
        RexDynamicParam parameter = new RexDynamicParam(SqlTypes.toSql(type, true), 0);
        Environment environment = new Environment(new SqlClock(zone, Instant.EPOCH), Cancellation.NEVER);
        return text -> {
            try {
                return new Parameters(List.of(new QueryParameter(null, text, null)), environment)
                        .exactly(parameter)
                        .value();
            } catch (IcebergReadException doesNotFit) {
                return null;
            }
        };
    }
}
