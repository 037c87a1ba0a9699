package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.Objects;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RankLimit;
import org.jspecify.annotations.Nullable;

/** Puts a {@link RankLimit} below each window of which a filter wants only the first ranks, as deduplication does. */
final class RankLimits {
    private static final int MOST_RANKS = 128;

    private RankLimits() {}

    static RelNode apply(RelNode node) {
        RelNode copied = PlanNodes.mapInputs(node, RankLimits::apply);
        if (copied instanceof Filter filter) {
            for (RexNode condition : RelOptUtil.conjunctions(filter.getCondition())) {
                RelNode limited = limitedBy(condition, filter.getInput());
                if (limited != null) {
                    return PlanNodes.mapInputs(filter, input -> limited);
                }
            }
        }
        return copied;
    }

    private static @Nullable RelNode limitedBy(RexNode condition, RelNode input) {
        if (!condition.isA(Set.of(
                SqlKind.EQUALS,
                SqlKind.LESS_THAN,
                SqlKind.LESS_THAN_OR_EQUAL,
                SqlKind.GREATER_THAN,
                SqlKind.GREATER_THAN_OR_EQUAL))) {
            return null;
        }
        RexCall call = (RexCall) condition;
        RexCall columnFirst = call.getOperands().getFirst() instanceof RexInputRef
                ? call
                : (RexCall) Objects.requireNonNull(RexUtil.invert(PlanNodes.builder(input), call));
        int ranks = ranksWanted(columnFirst);
        return ranks == 0 ? null : limit(input, columnFirst.getOperands().getFirst(), ranks);
    }

    /** Zero if the test allows many ranks. */
    private static int ranksWanted(RexCall test) {
        if (test.isA(SqlKind.GREATER_THAN)
                || test.isA(SqlKind.GREATER_THAN_OR_EQUAL)
                || !(test.getOperands().getLast() instanceof RexLiteral bound)
                || !SqlTypeUtil.isIntType(bound.getType())
                || bound.isNull()) {
            return 0;
        }
        long last = Objects.requireNonNull(bound.getValueAs(Long.class));
        return last < 1 || last > MOST_RANKS ? 0 : (int) last - (test.isA(SqlKind.LESS_THAN) ? 1 : 0);
    }

    /** Null unless the value is a rank that one window below gives. */
    private static @Nullable RelNode limit(RelNode node, RexNode value, int ranks) {
        if (!(value instanceof RexInputRef column)) {
            return null;
        }
        if (node instanceof Project project) {
            RelNode limited = limit(project.getInput(), project.getProjects().get(column.getIndex()), ranks);
            return limited == null ? null : PlanNodes.mapInputs(project, input -> limited);
        }
        if (node instanceof Window window
                && column.getIndex() >= PlanNodes.width(window.getInput())
                && window.groups.size() == 1
                && onlyRanks(window.groups.getFirst())) {
            Window.Group group = window.groups.getFirst();
            return PlanNodes.mapInputs(window, input -> new RankLimit(input, group.keys, group.orderKeys, ranks));
        }
        return null;
    }

    /** Any other function may need the rows that come later. */
    private static boolean onlyRanks(Window.Group group) {
        return !group.orderKeys.getKeys().isEmpty()
                && group.aggCalls.stream().allMatch(call -> call.isA(SqlKind.ROW_NUMBER) || call.isA(SqlKind.RANK));
    }
}
