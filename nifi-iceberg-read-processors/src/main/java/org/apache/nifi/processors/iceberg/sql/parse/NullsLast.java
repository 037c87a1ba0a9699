package org.apache.nifi.processors.iceberg.sql.parse;

import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Writes NULLS LAST after each bare DESC. Calcite's setting for that does not reach the ORDER BY of an aggregate. */
final class NullsLast extends SqlShuttle {
    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        if ((call.getKind() == SqlKind.NULLS_FIRST || call.getKind() == SqlKind.NULLS_LAST)
                && call.operand(0) instanceof SqlCall key
                && key.getKind() == SqlKind.DESCENDING) {
            return call.getOperator().createCall(call.getParserPosition(), super.visit(key));
        }
        SqlNode visited = super.visit(call);
        return call.getKind() == SqlKind.DESCENDING
                ? SqlStdOperatorTable.NULLS_LAST.createCall(call.getParserPosition(), visited)
                : visited;
    }
}
