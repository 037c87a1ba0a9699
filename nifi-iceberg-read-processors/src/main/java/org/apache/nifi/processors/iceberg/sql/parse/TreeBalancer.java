package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlInOperator;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.nifi.processors.iceberg.sql.syntax.QueryLimits;
import org.jspecify.annotations.Nullable;

/** Balances long chains of AND and OR, and refuses a tree that is still too deep or too large for Calcite. */
final class TreeBalancer extends SqlShuttle {
    /** Calcite writes these out in terms that hold an operand twice. */
    private static final Set<SqlKind> DOUBLING =
            EnumSet.of(SqlKind.BETWEEN, SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM);

    private int depth;
    private long operations;

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        if (++depth > QueryLimits.TREE_DEPTH) {
            throw QueryLimits.exceeded("levels of operators and queries", QueryLimits.TREE_DEPTH);
        }
        if (call instanceof SqlSelect select
                && select.getGroup() != null
                && groupingSets(select.getGroup()) > QueryLimits.GROUPING_SETS) {
            throw QueryLimits.exceeded(
                    "grouping sets in one GROUP BY, as CUBE has over 12 keys", QueryLimits.GROUPING_SETS);
        }
        long before = operations++;
        SqlNode result =
                call.getKind() == SqlKind.AND || call.getKind() == SqlKind.OR ? chain(call) : super.visit(call);
        depth--;
        long inside = operations - before - 1;
        if (DOUBLING.contains(call.getKind()) || call.getOperator().isName("NULLIF", false)) {
            operations += inside;
        } else if (call.getOperator() instanceof SqlInOperator
                && call.operand(0) instanceof SqlCall tested
                && call.operand(1) instanceof SqlNodeList list) {
            TreeBalancer counter = new TreeBalancer();
            counter.visit(tested);
            operations += counter.operations * list.size();
        }
        if (operations > QueryLimits.OPERATIONS) {
            throw QueryLimits.exceeded(
                    "operations once its CASE, IN and BETWEEN are written out", QueryLimits.OPERATIONS);
        }
        return result;
    }

    private static double groupingSets(List<? extends @Nullable SqlNode> keys) {
        double sets = 1;
        for (SqlNode key : keys) {
            List<SqlNode> operands = key instanceof SqlCall call ? call.getOperandList() : List.of();
            sets *= switch (key == null ? SqlKind.OTHER : key.getKind()) {
                case CUBE -> Math.pow(2, operands.size());
                case ROLLUP -> operands.size() + 1;
                case GROUPING_SETS ->
                    operands.stream()
                            .mapToDouble(set -> groupingSets(List.of(set)))
                            .sum();
                case GROUP_BY_DISTINCT, ROW -> groupingSets(operands);
                default -> 1;
            };
        }
        return sets;
    }

    private SqlNode chain(SqlCall last) {
        List<SqlNode> terms = new ArrayList<>();
        SqlNode rest = last;
        while (rest instanceof SqlCall link && link.getKind() == last.getKind()) {
            terms.add(Objects.requireNonNull(link.operand(1).accept(this)));
            rest = link.operand(0);
        }
        terms.add(Objects.requireNonNull(rest.accept(this)));
        return balanced(last.getOperator(), terms.reversed());
    }

    private static SqlNode balanced(SqlOperator operator, List<SqlNode> terms) {
        if (terms.size() == 1) {
            return terms.getFirst();
        }
        SqlNode left = balanced(operator, terms.subList(0, terms.size() / 2));
        SqlNode right = balanced(operator, terms.subList(terms.size() / 2, terms.size()));
        return operator.createCall(left.getParserPosition().plus(right.getParserPosition()), left, right);
    }
}
