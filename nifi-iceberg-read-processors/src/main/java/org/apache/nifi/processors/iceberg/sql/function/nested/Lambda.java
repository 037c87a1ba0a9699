package org.apache.nifi.processors.iceberg.sql.function.nested;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.Call;
import org.apache.nifi.processors.iceberg.sql.expression.EvaluationRows;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;

/** The last operand of a higher-order function. Its body reads the parameters, and then the captured values, as columns. */
public final class Lambda extends Expression {
    /** The columns that come before the captured ones. */
    public static final int MOST_PARAMETERS = 2;

    private final Expression body;
    private final List<Expression> captured;

    public Lambda(RelDataType sqlType, Expression body, List<Expression> captured) {
        super(sqlType);
        this.body = body;
        this.captured = captured;
    }

    /** Evaluates the body for some values, each of which belongs to a row of the batch. */
    @FunctionalInterface
    public interface Body {
        Vector apply(Vector first, Vector second, int[] rows);
    }

    /** @param kernel takes the call's other operands */
    public static Expression compile(Call call, BiFunction<List<Vector>, Body, Vector> kernel) {
        Lambda lambda = (Lambda) call.operands().getLast();
        int count = call.operands().size() - 1;
        List<Expression> operands = new ArrayList<>(call.operands().subList(0, count));
        operands.addAll(lambda.captured);
        return call.with(operands)
                .compute((vectors, size) -> kernel.apply(vectors.subList(0, count), (first, second, rows) -> {
                    List<Vector> columns = new ArrayList<>(List.of(first, second));
                    for (Vector value : vectors.subList(count, vectors.size())) {
                        ValueErrors.checkBatchBytes(
                                call.name(), value.type().isNestedType() ? value.bytes() / size * rows.length : 0);
                        columns.add(value.take(rows, rows.length));
                    }
                    return rows.length == 0
                            ? Vector.constant(lambda.type, null, 0)
                            : EvaluationRows.of(new Batch(Types.StructType.of(), columns, rows.length))
                                    .get(lambda.body);
                }));
    }

    @Override
    public Vector compute(EvaluationRows frame) {
        throw new IllegalStateException("A lambda has no value of its own");
    }
}
