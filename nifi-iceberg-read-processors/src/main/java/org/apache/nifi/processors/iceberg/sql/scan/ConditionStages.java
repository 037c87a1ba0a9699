package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.sql.compile.ExpressionCompiler;
import org.apache.nifi.processors.iceberg.sql.plan.ColumnPath;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/**
 * A scan's condition, cut at its ANDs.
 *
 * @param cheap the tests that cannot fail and cost little, with a stage for each set of columns
 * @param rest at most one stage, since its parts may guard each other
 */
record ConditionStages(List<FilterStage> cheap, List<FilterStage> rest) {
    static final ConditionStages NONE = new ConditionStages(List.of(), List.of());

    /** @param condition over the table's whole row */
    static ConditionStages of(Types.StructType table, RexNode condition, ExpressionCompiler compiler) {
        List<RexNode> conjuncts = RelOptUtil.conjunctions(condition);
        Map<Set<ColumnPath>, List<RexNode>> cheap = new LinkedHashMap<>();
        List<RexNode> rest = new ArrayList<>();
        for (RexNode conjunct : conjuncts) {
            if (conjuncts.size() > 1 && compiler.isCheap(onOwnColumns(conjunct))) {
                cheap.computeIfAbsent(ColumnPath.readBy(List.of(conjunct)), columns -> new ArrayList<>())
                        .add(conjunct);
            } else {
                rest.add(conjunct);
            }
        }
        return new ConditionStages(
                cheap.values().stream()
                        .map(parts -> stage(table, parts, compiler))
                        .toList(),
                rest.isEmpty() ? List.of() : List.of(stage(table, rest, compiler)));
    }

    private static FilterStage stage(Types.StructType table, List<RexNode> conjuncts, ExpressionCompiler compiler) {
        RexNode condition = conjuncts.size() == 1
                ? conjuncts.getFirst()
                : SqlTypes.REX_BUILDER.makeCall(SqlStdOperatorTable.AND, conjuncts);
        return new FilterStage(
                compiler.compileCondition(onOwnColumns(condition)), new PathProjection(table, pathsOf(condition)));
    }

    private static RexNode onOwnColumns(RexNode condition) {
        return ColumnPath.onto(SqlTypes.REX_BUILDER, condition, pathsOf(condition));
    }

    static List<ColumnPath> pathsOf(RexNode condition) {
        return List.copyOf(ColumnPath.readBy(List.of(condition)));
    }

    boolean isEmpty() {
        return cheap.isEmpty() && rest.isEmpty();
    }
}
