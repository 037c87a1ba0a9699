package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.ScanStatistics;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.apache.nifi.processors.iceberg.work.Cancellation;

/** The passes that lead from Calcite's logical plan to one that the executor runs. Each visits the plan once. */
public final class Optimizer {
    private Optimizer() {}

    /**
     * @param width how many of the plan's columns are wanted
     * @param intoScans false to leave each scan reading all rows and columns, each window sorting all its rows, and nothing shared
     */
    public static RelNode optimize(
            RelNode converted, int width, boolean intoScans, ScanStatistics statistics, Cancellation cancellation) {
        RelNode plan = PlanNodes.keepFirst(withCommonTypes(SubqueryRemoval.apply(converted, cancellation)), width);
        CommonSubplans.Passes passes = (part, conditions, columns) -> {
            RelNode pruned = ColumnPruning.apply(
                    PredicatePushdown.apply(part, conditions, intoScans, statistics, cancellation), columns, intoScans);
            return intoScans
                    ? RankLimits.apply(WindowExtraction.apply(PartitionTotals.apply(pruned)))
                    : WindowExtraction.apply(pruned);
        };
        return intoScans
                ? CommonSubplans.optimise(plan, passes)
                : passes.apply(plan, List.of(), ImmutableBitSet.range(width).asList());
    }

    /** Casts the inputs of each set operation to its own column types. */
    private static RelNode withCommonTypes(RelNode node) {
        if (!(node instanceof SetOp operation)) {
            return PlanNodes.mapInputs(node, Optimizer::withCommonTypes);
        }
        return PlanNodes.mapInputs(operation, input -> cast(withCommonTypes(input), operation.getRowType()));
    }

    private static RelNode cast(RelNode input, RelDataType rowType) {
        List<RexNode> columns = new ArrayList<>();
        for (RelDataTypeField field : rowType.getFieldList()) {
            RexNode column = PlanNodes.column(input, field.getIndex());
            columns.add(
                    SqlTypeUtil.equalSansNullability(SqlTypes.FACTORY, column.getType(), field.getType())
                            ? column
                            : PlanNodes.builder(input).makeCast(field.getType(), column));
        }
        return PlanNodes.project(input, columns);
    }
}
