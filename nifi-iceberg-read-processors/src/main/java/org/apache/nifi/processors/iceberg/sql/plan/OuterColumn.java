package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A subquery's reference to a column of the row that a query around it is working on. It looks like a parameter to
 * Calcite, whose own bookkeeping of such references mixes up the columns of an outer GROUP BY.
 */
public final class OuterColumn extends RexDynamicParam {
    private final int level;
    private final int column;

    /**
     * @param level how many subqueries deep the query that has the row is
     * @param number unique within the plan, and below zero so that no real parameter has it
     */
    public OuterColumn(RelDataType type, int level, int column, int number) {
        super(type, number);
        this.level = level;
        this.column = column;
    }

    /** Replaces the references to one level in a plan that has no subqueries left. */
    public static RelNode bind(RelNode plan, int level, IntFunction<RexNode> columns) {
        List<RelNode> inputs = plan.getInputs().stream()
                .map(input -> bind(input, level, columns))
                .toList();
        return PlanNodes.copy(
                plan,
                inputs,
                root -> RowExpressions.rewrite(
                        PlanNodes.builder(plan),
                        root,
                        node -> node instanceof OuterColumn outer && outer.level == level
                                ? columns.apply(outer.column)
                                : null));
    }

    public static ImmutableBitSet readBy(RelNode plan, int level) {
        ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
        PlanNodes.forEachExpression(plan, node -> {
            if (node instanceof OuterColumn outer && outer.level == level) {
                columns.set(outer.column);
            }
        });
        return columns.build();
    }
}
