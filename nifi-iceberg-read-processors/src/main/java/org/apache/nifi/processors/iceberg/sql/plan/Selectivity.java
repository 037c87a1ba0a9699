package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.stream.DoubleStream;
import org.apache.calcite.rex.RexNode;

/** Guesses the share of rows that a condition keeps from its shape alone. */
public final class Selectivity {
    public static final double EQUALITY = 0.1;
    private static final double OTHER_CONDITION = 1.0 / 3;

    private Selectivity() {}

    public static double of(RexNode condition) {
        DoubleStream parts = RowExpressions.parts(condition).stream().mapToDouble(Selectivity::of);
        return switch (condition.getKind()) {
            case LITERAL -> condition.isAlwaysTrue() ? 1 : 0;
            case AND -> parts.reduce(1, (left, right) -> left * right);
            case OR -> 1 - parts.reduce(1, (rest, branch) -> rest * (1 - branch));
            case NOT -> 1 - parts.sum();
            case EQUALS, IS_NOT_DISTINCT_FROM, IS_NULL, LIKE -> EQUALITY;
            case NOT_EQUALS, IS_DISTINCT_FROM, IS_NOT_NULL -> 1 - EQUALITY;
            default -> OTHER_CONDITION;
        };
    }
}
