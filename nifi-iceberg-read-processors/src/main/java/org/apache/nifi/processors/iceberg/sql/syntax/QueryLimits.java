package org.apache.nifi.processors.iceberg.sql.syntax;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;

/** The sizes past which SQL is refused, so that parsing and planning end quickly and within the stack. */
public final class QueryLimits {
    public static final int CHARACTERS = 500_000;
    /** Names, keywords and operators. Literals are counted apart, so that an IN list can be long. */
    public static final int WORDS = 10_000;

    public static final int LITERALS = 50_000;
    public static final int DIGITS = 400;
    public static final int GROUPING_SETS = 4_096;

    public static final int BRACKET_DEPTH = 50;
    public static final int TREE_DEPTH = 200;
    public static final int SCANS = 200;
    public static final int QUERIES = 1_000;
    public static final int OPERATIONS = 1_000_000;
    /** Writing out the expressions of stacked projections can double one at every level. */
    public static final int EXPANSION = 10_000;

    private static final int PLAN_NODES = 10_000;

    /** Of a recursive query. */
    public static final int ROUNDS = 100_000;

    private QueryLimits() {}

    public static IcebergReadException exceeded(String what, int limit) {
        return IcebergReadException.configuration(
                String.format(Locale.ROOT, "The SQL has more than %,d %s", limit, what));
    }

    public static IcebergReadException tooDeep() {
        return IcebergReadException.configuration("The SQL is nested too deeply");
    }

    public static RexNode checkExpansion(RexNode expression) {
        if (RowExpressions.size(expression) > EXPANSION) {
            throw exceeded("terms in one value once its subqueries are written out", EXPANSION);
        }
        return expression;
    }

    /** Removing a subquery can copy part of the plan, and nested ones multiply. */
    public static void checkPlan(RelNode plan) {
        Deque<RelNode> waiting = new ArrayDeque<>(List.of(plan));
        for (int count = 1; !waiting.isEmpty(); count++) {
            if (count > PLAN_NODES) {
                throw exceeded("steps once its subqueries are written out", PLAN_NODES);
            }
            waiting.addAll(waiting.pop().getInputs());
        }
    }
}
