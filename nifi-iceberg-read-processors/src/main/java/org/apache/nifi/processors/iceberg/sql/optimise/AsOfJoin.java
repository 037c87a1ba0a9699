package org.apache.nifi.processors.iceberg.sql.optimise;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;

/**
 * Writes an ASOF JOIN as a window over the rows of both sides in the order of their times, in which each left row takes the last
 * right row before it. A join on the keys would compare every pair of rows that share one.
 */
final class AsOfJoin {
    private final RexBuilder builder;
    private final RelNode left;
    private final RelNode right;
    private final List<RexNode> leftKeys = new ArrayList<>();
    private final List<RexNode> rightKeys = new ArrayList<>();
    private final SqlKind comparison;

    /** The time is the last key. */
    private AsOfJoin(Join join, RelNode left, RelNode right) {
        this.builder = PlanNodes.builder(join);
        this.left = left;
        this.right = right;
        List<RexNode> conditions = new ArrayList<>(RelOptUtil.conjunctions(
                RowExpressions.parts(join.getCondition()).getFirst()));
        conditions.sort(Comparator.comparing(condition -> !condition.isA(SqlKind.EQUALS)));
        SqlKind last = SqlKind.EQUALS;
        for (RexNode condition : conditions) {
            List<RexNode> sides = RowExpressions.parts(condition);
            int width = PlanNodes.width(left);
            boolean leftFirst = sides.size() == 2 && RowExpressions.readsOnly(sides.getFirst(), 0, width);
            List<RexNode> ordered = leftFirst ? sides : sides.reversed();
            if (last != SqlKind.EQUALS
                    || !(condition.isA(SqlKind.EQUALS) || condition.isA(SqlKind.ORDER_COMPARISON))
                    || !RowExpressions.readsOnly(ordered.getFirst(), 0, width)
                    || !RowExpressions.readsOnly(ordered.getLast(), width, Integer.MAX_VALUE)) {
                throw misshapen();
            }
            leftKeys.add(ordered.getFirst());
            rightKeys.add(RowExpressions.renumber(builder, ordered.getLast(), column -> column - width));
            last = leftFirst ? condition.getKind() : condition.getKind().reverse();
        }
        if (last == SqlKind.EQUALS) {
            throw misshapen();
        }
        comparison = last;
    }

    private static IcebergReadException misshapen() {
        return IcebergReadException.configuration(
                "The condition of an ASOF JOIN is equalities between its sides, and one of <, <=, > and >= between them");
    }

    static boolean is(Join join) {
        return join.getCondition() instanceof RexCall call && call.getOperator().isName("$ASOF", true);
    }

    static RelNode expand(Join join, RelNode left, RelNode right) {
        return new AsOfJoin(join, left, right).plan(join.getJoinType());
    }

    private RelNode plan(JoinRelType type) {
        // Each value of the right side is in a struct of its own, which is NULL only in the rows of the left side.
        List<RexNode> boxed = PlanNodes.concat(
                        List.<RexNode>of(builder.makeLiteral(true)),
                        PlanNodes.columns(right, 0, PlanNodes.width(right)))
                .stream()
                .map(value -> builder.makeCall(
                        SqlTypes.FACTORY.createTypeWithNullability(
                                SqlTypes.FACTORY
                                        .builder()
                                        .add("value", value.getType())
                                        .build(),
                                true),
                        SqlStdOperatorTable.ROW,
                        List.of(value)))
                .toList();
        List<RexNode> own = PlanNodes.columns(left, 0, PlanNodes.width(left));
        RelNode matchable = PlanNodes.filter(
                right,
                rightKeys.stream()
                        .map(key -> builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, key))
                        .toList());
        RelNode both = LogicalUnion.create(
                List.of(
                        side(left, leftKeys, true, own, nulls(boxed)),
                        side(matchable, rightKeys, false, nulls(own), boxed)),
                true);

        int isLeft = leftKeys.size();
        int firstBoxed = isLeft + 1 + own.size();
        List<RexNode> columns = new ArrayList<>(PlanNodes.columns(both, isLeft, firstBoxed));
        PlanNodes.columns(both, firstBoxed, PlanNodes.width(both)).forEach(box -> columns.add(latest(box, both)));
        RelNode paired = PlanNodes.project(both, columns);
        List<RexNode> wanted = new ArrayList<>(List.of(PlanNodes.column(paired, 0)));
        if (type == JoinRelType.INNER) {
            wanted.add(builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, PlanNodes.column(paired, 1 + own.size())));
        }
        RelNode kept = PlanNodes.filter(paired, wanted);
        return PlanNodes.project(
                kept,
                PlanNodes.concat(
                        PlanNodes.columns(kept, 1, 1 + own.size()),
                        PlanNodes.columns(kept, 2 + own.size(), PlanNodes.width(kept)).stream()
                                .map(box -> builder.makeFieldAccess(box, 0))
                                .toList()));
    }

    private List<RexNode> nulls(List<RexNode> like) {
        return like.stream()
                .<RexNode>map(value -> builder.makeNullLiteral(value.getType()))
                .toList();
    }

    private RelNode side(
            RelNode input, List<RexNode> keys, boolean isLeft, List<RexNode> leftValues, List<RexNode> rightValues) {
        return PlanNodes.project(
                input,
                Stream.of(keys, List.<RexNode>of(builder.makeLiteral(isLeft)), leftValues, rightValues)
                        .flatMap(List::stream)
                        .toList());
    }

    private RexNode latest(RexNode box, RelNode both) {
        int time = leftKeys.size() - 1;
        boolean later = comparison == SqlKind.LESS_THAN || comparison == SqlKind.LESS_THAN_OR_EQUAL;
        boolean strict = comparison == SqlKind.LESS_THAN || comparison == SqlKind.GREATER_THAN;
        return builder.makeOver(
                box.getType(),
                SqlStdOperatorTable.LAST_VALUE,
                List.of(box),
                PlanNodes.columns(both, 0, time),
                ImmutableList.of(
                        new RexFieldCollation(
                                PlanNodes.column(both, time),
                                later ? Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST) : Set.of(SqlKind.NULLS_FIRST)),
                        new RexFieldCollation(
                                PlanNodes.column(both, time + 1), strict ? Set.of(SqlKind.DESCENDING) : Set.of())),
                RexWindowBounds.UNBOUNDED_PRECEDING,
                RexWindowBounds.CURRENT_ROW,
                true,
                true,
                false,
                false,
                true);
    }
}
