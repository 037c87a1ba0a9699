package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.plan.Selectivity;

/** Tells the filters that do much work for few rows, so that those rows are worth keeping for a second use. */
final class CostlyFilters {
    private static final double LARGEST_SHARE_KEPT = 0.15;
    private static final Set<SqlKind> PLAIN_TESTS = EnumSet.of(
            SqlKind.AND, SqlKind.OR, SqlKind.NOT, SqlKind.CAST, SqlKind.SEARCH, SqlKind.IS_NULL, SqlKind.IS_NOT_NULL);

    private CostlyFilters() {}

    /** A filter of plain tests on one table is left to each scan, whose statistics may answer it. */
    static boolean includes(Filter filter) {
        List<RelNode> steps = stepsOf(filter).toList();
        List<Join> joins = steps.stream()
                .filter(Join.class::isInstance)
                .map(Join.class::cast)
                .toList();
        RexNode condition = filter.getCondition();
        return steps.stream().allMatch(CostlyFilters::streams)
                && Selectivity.of(condition) <= LARGEST_SHARE_KEPT
                && (!joins.isEmpty() || RowExpressions.contains(condition, CostlyFilters::isFunctionOfRow))
                && connects(condition, joins);
    }

    private static Stream<RelNode> stepsOf(RelNode node) {
        return Stream.concat(Stream.of(node), node.getInputs().stream().flatMap(CostlyFilters::stepsOf));
    }

    /** Any other step is shared by itself, however many rows it gives. */
    private static boolean streams(RelNode step) {
        return step.getInputs().isEmpty()
                || step instanceof Filter
                || step instanceof Join
                || (step instanceof Project project && !project.containsOver());
    }

    private static boolean isFunctionOfRow(RexNode node) {
        return node instanceof RexCall
                && !node.isA(PLAIN_TESTS)
                && !node.isA(SqlKind.BINARY_COMPARISON)
                && !RowExpressions.columns(node).isEmpty();
    }

    /** If not, only a use's own joins may connect the tables, and apart from those it would pair all rows. */
    private static boolean connects(RexNode condition, List<Join> joins) {
        return joins.stream()
                        .filter(join -> join.analyzeCondition().leftKeys.isEmpty())
                        .count()
                <= RelOptUtil.conjunctions(condition).stream()
                        .filter(part -> part.isA(SqlKind.EQUALS)
                                && RowExpressions.parts(part).stream().allMatch(RexInputRef.class::isInstance))
                        .count();
    }
}
