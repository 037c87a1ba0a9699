package org.apache.nifi.processors.iceberg.sql.compile;

import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.sql.context.SqlClock;
import org.apache.nifi.processors.iceberg.sql.expression.Casts;
import org.apache.nifi.processors.iceberg.sql.expression.Environment;
import org.apache.nifi.processors.iceberg.sql.expression.EvaluationRows;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** Compiles expressions for one run of a query. An input reference is a column's position in the batch. */
public final class ExpressionCompiler {
    private final Environment environment;
    private final Parameters parameters;

    public ExpressionCompiler(SqlClock clock, List<QueryParameter> parameters, Cancellation cancellation) {
        this.environment = new Environment(clock, cancellation);
        this.parameters = new Parameters(parameters, environment);
    }

    public VectorProjection compileProjection(List<? extends RexNode> expressions) {
        RexTranslator translator = new RexTranslator(environment, parameters);
        List<Expression> nodes = expressions.stream()
                .map(expression -> Casts.convert(translator.translate(expression), expression.getType(), environment))
                .toList();
        return batch -> EvaluationRows.of(batch).get(nodes);
    }

    public VectorCondition compileCondition(RexNode condition) {
        Expression node = new RexTranslator(environment, parameters).translate(condition);
        return batch -> node.select(EvaluationRows.of(batch), SelectionVector.all(batch.size()), true)
                .toArray();
    }

    /** See {@link Expression#isCheap()}. */
    public boolean isCheap(RexNode condition) {
        return new RexTranslator(environment, parameters).translate(condition).isCheap();
    }

    /** The value of a constant expression, as {@link Vector#get} gives it for the expression's type. */
    public @Nullable Object constant(RexNode expression) {
        return compileProjection(List.of(expression))
                .evaluate(new Batch(Types.StructType.of(), List.of(), 1))
                .getFirst()
                .get(0);
    }
}
