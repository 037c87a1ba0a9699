package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.List;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** An expression on the rows of a window's input, which copies only the columns that it reads. */
final class WindowArgument {
    private final Type type;
    private final List<Integer> columns;
    private final Function<Batch, List<Vector>> projection;

    WindowArgument(RexNode expression, RunExpressions expressions) {
        type = SqlTypes.toIceberg(expression.getType());
        List<Integer> read = RelOptUtil.InputFinder.bits(expression).asList();
        columns = read;
        projection = expressions.projection(List.of(RunExpressions.renumber(expression, read::indexOf)), read.size());
    }

    static WindowArgument asLong(RexNode expression, RunExpressions expressions) {
        return new WindowArgument(
                RunExpressions.as(SqlTypes.FACTORY.createSqlType(SqlTypeName.BIGINT), expression), expressions);
    }

    Type type() {
        return type;
    }

    /** The values at the first {@code count} of the positions. */
    Vector at(WindowRows rows, int[] positions, int count) {
        return projection.apply(rows.take(columns, positions, count)).getFirst();
    }

    /** The values at a range of positions. */
    Vector at(WindowRows rows, int from, int to) {
        return at(rows, Vectors.range(from, to), to - from);
    }
}
