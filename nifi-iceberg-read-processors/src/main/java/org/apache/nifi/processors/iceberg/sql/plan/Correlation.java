package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Finds and moves the references that a subquery makes to the row of a query around it. */
public final class Correlation {
    private Correlation() {}

    /** The outer column that an expression is, or -1. */
    static int column(RexNode node, Set<CorrelationId> variables) {
        return node instanceof RexFieldAccess access
                        && access.getReferenceExpr() instanceof RexCorrelVariable variable
                        && variables.contains(variable.id)
                ? access.getField().getIndex()
                : -1;
    }

    public static boolean reads(RexNode root, Set<CorrelationId> variables) {
        return RowExpressions.contains(root, node -> column(node, variables) >= 0);
    }

    public static ImmutableBitSet columns(RelNode plan, Set<CorrelationId> variables) {
        ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
        PlanNodes.forEachExpression(plan, node -> {
            int column = column(node, variables);
            if (column >= 0) {
                columns.set(column);
            }
        });
        return columns.build();
    }

    /** Makes a plan read its outer columns from another variable, at other positions. */
    public static RelNode rebind(RelNode plan, Set<CorrelationId> variables, RexNode row, IntUnaryOperator positions) {
        if (columns(plan, variables).isEmpty()) {
            return plan;
        }
        RexBuilder builder = PlanNodes.builder(plan);
        List<RelNode> inputs = plan.getInputs().stream()
                .map(input -> rebind(input, variables, row, positions))
                .toList();
        return PlanNodes.copy(
                plan,
                inputs,
                root -> RowExpressions.rewrite(builder, root, node -> {
                    int column = column(node, variables);
                    return column < 0 ? null : builder.makeFieldAccess(row, positions.applyAsInt(column));
                }));
    }

    /** An expression of a subquery as one of a join, whose first {@code outerWidth} columns are the outer side's. */
    public static RexNode inJoin(
            RexBuilder builder,
            RexNode root,
            Set<CorrelationId> variables,
            IntUnaryOperator positions,
            int outerWidth) {
        return RowExpressions.rewrite(builder, root, node -> {
            if (node instanceof RexInputRef inner) {
                return new RexInputRef(inner.getIndex() + outerWidth, inner.getType());
            }
            int column = column(node, variables);
            return column < 0 ? null : new RexInputRef(positions.applyAsInt(column), node.getType());
        });
    }
}
