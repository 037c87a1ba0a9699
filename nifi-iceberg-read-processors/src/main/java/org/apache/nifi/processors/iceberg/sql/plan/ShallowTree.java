package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Balances long chains of AND and OR, and refuses a tree that is still too deep for Calcite's recursion. */
final class ShallowTree extends SqlShuttle {
    private int depth;

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        if (++depth > QueryLimits.TREE_DEPTH) {
            throw QueryLimits.exceeded("levels of operators and queries", QueryLimits.TREE_DEPTH);
        }
        SqlNode result =
                call.getKind() == SqlKind.AND || call.getKind() == SqlKind.OR ? chain(call) : super.visit(call);
        depth--;
        return result;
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
