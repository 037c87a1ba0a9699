package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.nifi.processors.iceberg.sql.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.SqlClock;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Compiles expressions for one run of a query. An input reference is a column's position in the batch. */
public final class ExpressionCompiler {
    public ExpressionCompiler(SqlClock clock, List<QueryParameter> parameters, Cancellation cancellation) {}

    public VectorExpression compile(RexNode expression) {
        throw new UnsupportedOperationException();
    }

    public VectorProjection compileProjection(List<? extends RexNode> expressions) {
        throw new UnsupportedOperationException();
    }

    public VectorCondition compileCondition(RexNode condition) {
        throw new UnsupportedOperationException();
    }

    /** Whether the expression has one value for the whole run. */
    public static boolean isConstant(RexNode expression) {
        return RexUtil.isConstant(expression);
    }

    /** The value of a constant expression, as {@link Vector#get} gives it for the expression's type. */
    public @Nullable Object constant(RexNode expression) {
        throw new UnsupportedOperationException();
    }
}
