package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Folds constants while a query is planned. A plan outlives its run, so nothing of the run may enter it. */
final class ConstantFolder implements RexExecutor {
    /** Planning cannot be cancelled, so work that asks this often whether it may go on is left to the run. */
    private static final int MOST_CHECKS = 1000;

    private static final class LeftToTheRun extends RuntimeException {
        private static final long serialVersionUID = 1L;

        LeftToTheRun() {
            super(null, null, false, false);
        }
    }

    @Override
    public void reduce(RexBuilder builder, List<RexNode> expressions, List<RexNode> reduced) {
        for (RexNode expression : expressions) {
            RexNode folded = fold(expression, builder);
            reduced.add(
                    folded.getType().equals(expression.getType())
                            ? folded
                            : builder.makeAbstractCast(expression.getType(), folded, false));
        }
    }

    /** A literal, or the expression itself. */
    static RexNode fold(RexNode expression, RexBuilder builder) {
        if (expression instanceof RexLiteral || !ExpressionCompiler.isConstant(expression)) {
            return expression;
        }
        AtomicInteger checks = new AtomicInteger();
        Environment environment = new Environment(
                () -> {
                    throw new LeftToTheRun();
                },
                () -> {
                    if (checks.incrementAndGet() > MOST_CHECKS) {
                        throw new LeftToTheRun();
                    }
                });
        try {
            // Without parameters, an expression that has one fails to compile.
            Node node = new Translator(environment, new Parameters(List.of(), environment)).translate(expression);
            RexNode literal =
                    node instanceof Constant constant ? Literals.toRex(constant, expression.getType(), builder) : null;
            return literal == null ? expression : literal;
        } catch (LeftToTheRun | IcebergReadException notNow) {
            return expression;
        }
    }
}
