package org.apache.nifi.processors.iceberg.sql.optimise;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.nifi.processors.iceberg.sql.plan.RowExpressions;
import org.jspecify.annotations.Nullable;

/** Rewrites of filter conditions that hold whatever the values mean, and so under any order of strings and doubles. */
final class Conditions {
    private static final Set<SqlKind> CANNOT_FAIL = EnumSet.of(
            SqlKind.AND,
            SqlKind.OR,
            SqlKind.NOT,
            SqlKind.IS_NULL,
            SqlKind.IS_NOT_NULL,
            SqlKind.IS_TRUE,
            SqlKind.IS_FALSE,
            SqlKind.IS_NOT_TRUE,
            SqlKind.IS_NOT_FALSE,
            SqlKind.EQUALS,
            SqlKind.NOT_EQUALS,
            SqlKind.LESS_THAN,
            SqlKind.LESS_THAN_OR_EQUAL,
            SqlKind.GREATER_THAN,
            SqlKind.GREATER_THAN_OR_EQUAL,
            SqlKind.IS_DISTINCT_FROM,
            SqlKind.IS_NOT_DISTINCT_FROM);

    private Conditions() {}

    /** The parts that must all be TRUE, in their order. What all branches of an OR share becomes a part of its own. */
    static List<RexNode> conjuncts(RexBuilder builder, RexNode condition) {
        List<RexNode> conjuncts = new ArrayList<>();
        for (RexNode conjunct : RelOptUtil.conjunctions(condition)) {
            List<List<RexNode>> branches = RelOptUtil.disjunctions(conjunct).stream()
                    .map(RelOptUtil::conjunctions)
                    .toList();
            List<RexNode> shared = new ArrayList<>(branches.size() > 1 ? branches.getFirst() : List.of());
            shared.removeIf(part -> !cannotFail(part));
            branches.forEach(shared::retainAll);
            conjuncts.addAll(shared);
            conjuncts.addAll(
                    shared.isEmpty()
                            ? List.of(conjunct)
                            : RelOptUtil.conjunctions(anyBranch(builder, branches, part -> !shared.contains(part))));
        }
        return conjuncts;
    }

    /** What an OR implies about a range of columns alone: TRUE unless each branch says something about them. */
    static RexNode implied(RexBuilder builder, RexNode condition, int from, int to) {
        List<List<RexNode>> branches = RelOptUtil.disjunctions(condition).stream()
                .map(RelOptUtil::conjunctions)
                .toList();
        return anyBranch(builder, branches, part -> RowExpressions.readsOnly(part, from, to) && cannotFail(part));
    }

    private static RexNode anyBranch(RexBuilder builder, List<List<RexNode>> branches, Predicate<RexNode> kept) {
        return RexUtil.composeDisjunction(
                builder,
                branches.stream()
                        .map(branch -> RexUtil.composeConjunction(
                                builder, branch.stream().filter(kept).toList()))
                        .toList());
    }

    /** Whether no row can make it fail, so that it may be tried on rows that the query never gives it. */
    static boolean cannotFail(RexNode node) {
        if (!(node instanceof RexCall call) || RowExpressions.isConstant(node)) {
            return RowExpressions.parts(node).stream()
                    .allMatch(part -> RowExpressions.isConstant(part) || cannotFail(part));
        }
        boolean safe = CANNOT_FAIL.contains(call.getKind())
                || RexUtil.isLosslessCast(call)
                || (call.isA(SqlKind.LIKE)
                        && RowExpressions.isConstant(call.getOperands().get(1)));
        return safe && call.getOperands().stream().allMatch(Conditions::cannotFail);
    }

    /** The same test on another column, if it is a test of {@code from} alone that is safe to repeat. */
    static @Nullable RexNode transfer(RexBuilder builder, RexNode condition, RexNode from, RexNode to) {
        boolean applies = from instanceof RexInputRef source
                && to instanceof RexInputRef
                && SqlTypeUtil.equalSansNullability(builder.getTypeFactory(), from.getType(), to.getType())
                && RowExpressions.columns(condition).equals(ImmutableBitSet.of(source.getIndex()))
                && cannotFail(condition);
        return applies ? RowExpressions.substitute(builder, condition, column -> to) : null;
    }
}
