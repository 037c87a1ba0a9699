package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;

/** Moves the semi and anti joins of a SELECT into its WHERE clause, as EXISTS and NOT EXISTS. */
final class SemiJoins {
    private SemiJoins() {}

    static void expand(SqlSelect select) {
        SqlNode from = select.getFrom();
        if (from instanceof SqlJoin) {
            select.setFrom(without(from, select, true));
        }
    }

    /** @param preserved whether no join above can add rows of NULLs on this side */
    private static SqlNode without(SqlNode from, SqlSelect select, boolean preserved) {
        if (!(from instanceof SqlJoin join)) {
            return from;
        }
        JoinType type = join.getJoinType();
        boolean filters = type == JoinType.LEFT_SEMI_JOIN || type == JoinType.LEFT_ANTI_JOIN;
        join.setLeft(without(join.getLeft(), select, preserved && !type.generatesNullsOnLeft()));
        if (!filters) {
            join.setRight(without(join.getRight(), select, preserved && !type.generatesNullsOnRight()));
            return join;
        }
        SqlParserPos position = join.getParserPosition();
        if (!preserved) {
            throw SqlErrors.refusal(
                    position, "Put a semi or anti join in a subquery where an outer join makes its side optional");
        }
        SqlNode partners =
                SqlNodes.select(SqlLiteral.createBoolean(true, position), join.getRight(), conditionOf(join));
        SqlNode exists = SqlStdOperatorTable.EXISTS.createCall(position, partners);
        select.setWhere(SqlNodes.and(
                select.getWhere(),
                type == JoinType.LEFT_SEMI_JOIN ? exists : SqlStdOperatorTable.NOT.createCall(position, exists)));
        return join.getLeft();
    }

    private static SqlNode conditionOf(SqlJoin join) {
        SqlNode condition = join.getCondition();
        if (condition != null && !(condition instanceof SqlNodeList)) {
            return condition;
        }
        SqlParserPos position = join.getParserPosition();
        String left = SqlValidatorUtil.alias(join.getLeft());
        String right = SqlValidatorUtil.alias(join.getRight());
        if (!(condition instanceof SqlNodeList using)
                || left == null
                || right == null
                || left.equalsIgnoreCase(right)) {
            throw SqlErrors.refusal(
                    position, "A semi or anti join needs ON, or USING between two tables of different names");
        }
        return SqlIdentifier.simpleNames(using).stream()
                .<SqlNode>map(column -> SqlStdOperatorTable.EQUALS.createCall(
                        position,
                        new SqlIdentifier(List.of(left, column), position),
                        new SqlIdentifier(List.of(right, column), position)))
                .reduce(SqlNodes::and)
                .orElseThrow();
    }
}
