package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.compile.VectorCondition;
import org.apache.nifi.processors.iceberg.sql.compile.VectorProjection;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/** Compiles a run's expressions. Inside a correlated subquery it also gives them the values of the outer rows. */
public final class RunExpressions {
    private static final Batch ONE_ROW = Vectors.batch(List.of(), 1);

    private final ExpressionCompiler compiler;
    private final Map<CorrelationId, Supplier<Batch>> outerRows;

    public RunExpressions(ExpressionCompiler compiler) {
        this(compiler, Map.of());
    }

    private RunExpressions(ExpressionCompiler compiler, Map<CorrelationId, Supplier<Batch>> outerRows) {
        this.compiler = compiler;
        this.outerRows = outerRows;
    }

    /** @param row gives the variable's current value, as a batch of one row */
    public RunExpressions with(CorrelationId variable, Supplier<Batch> row) {
        Map<CorrelationId, Supplier<Batch>> rows = new HashMap<>(outerRows);
        rows.put(variable, row);
        return new RunExpressions(compiler, rows);
    }

    public static Types.StructType rowType(RelNode node) {
        return SqlTypes.toIceberg(node.getRowType()).asStructType();
    }

    /** @param width the number of columns in the batches that it will be given */
    public Function<Batch, List<Vector>> projection(List<? extends RexNode> expressions, int width) {
        OuterColumns outer = new OuterColumns(width);
        VectorProjection projection = compiler.compileProjection(outer.visitList(expressions));
        return batch -> projection.evaluate(outer.addTo(batch));
    }

    public Function<Batch, int[]> condition(RexNode expression, int width) {
        OuterColumns outer = new OuterColumns(width);
        VectorCondition condition = compiler.compileCondition(expression.accept(outer));
        return batch -> condition.matches(outer.addTo(batch));
    }

    /** The value, as a vector of one row, of an expression that reads no column. */
    public Vector constant(RexNode expression) {
        return projection(List.of(expression), 0).apply(ONE_ROW).getFirst();
    }

    /** The expression as one of that type, cast only if its values are held differently. */
    public static RexNode as(RelDataType type, RexNode expression) {
        return SqlTypes.toIceberg(type).equals(SqlTypes.toIceberg(expression.getType()))
                ? expression
                : SqlTypes.REX_BUILDER.makeAbstractCast(
                        SqlTypes.FACTORY.createTypeWithNullability(
                                type, type.isNullable() || expression.getType().isNullable()),
                        expression,
                        false);
    }

    /** The expression with other numbers for its input's columns. */
    public static RexNode renumber(RexNode expression, IntUnaryOperator number) {
        return expression.accept(new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef reference) {
                return new RexInputRef(number.applyAsInt(reference.getIndex()), reference.getType());
            }
        });
    }

    /** Turns each field of an outer row into one more column of the input. */
    private final class OuterColumns extends RexShuttle {
        private final int width;
        private final List<Supplier<Vector>> values = new ArrayList<>();

        OuterColumns(int width) {
            this.width = width;
        }

        @Override
        public RexNode visitFieldAccess(RexFieldAccess access) {
            if (!(access.getReferenceExpr() instanceof RexCorrelVariable variable)) {
                return super.visitFieldAccess(access);
            }
            Supplier<Batch> row = outerRows.get(variable.id);
            if (row == null) {
                throw IcebergReadException.unsupported("A subquery cannot refer to the outer column "
                        + access.getField().getName() + " from this place");
            }
            values.add(() -> row.get().column(access.getField().getIndex()));
            return new RexInputRef(width + values.size() - 1, access.getType());
        }

        Batch addTo(Batch batch) {
            if (values.isEmpty()) {
                return batch;
            }
            List<Vector> columns = new ArrayList<>(batch.columns());
            values.forEach(value -> columns.add(Vectors.repeat(value.get(), batch.size())));
            return Vectors.batch(columns, batch.size());
        }
    }
}
