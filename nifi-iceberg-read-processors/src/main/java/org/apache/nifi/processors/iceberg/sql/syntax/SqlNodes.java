package org.apache.nifi.processors.iceberg.sql.syntax;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Builds and reads the nodes of a parsed query. */
public final class SqlNodes {
    private SqlNodes() {}

    public static SqlSelect select(SqlNode item, @Nullable SqlNode from, @Nullable SqlNode where) {
        return new SqlSelect(
                item.getParserPosition(),
                null,
                SqlNodeList.of(item),
                from,
                where,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    public static SqlSelect selectAll(SqlNode from, @Nullable SqlNode where) {
        return select(SqlIdentifier.star(from.getParserPosition()), from, where);
    }

    /** A call that is still to be resolved by its name. */
    public static SqlCall function(String name, SqlParserPos position, SqlNode... operands) {
        return function(name, position, List.of(operands));
    }

    public static SqlCall function(String name, SqlParserPos position, List<? extends SqlNode> operands) {
        return new SqlUnresolvedFunction(
                        new SqlIdentifier(name, position),
                        null,
                        null,
                        null,
                        null,
                        SqlFunctionCategory.USER_DEFINED_FUNCTION)
                .createCall(position, operands);
    }

    /** @param names the alias, and then any names of columns */
    public static SqlCall as(SqlNode node, List<String> names) {
        List<SqlNode> operands = new ArrayList<>(List.of(node));
        names.forEach(name -> operands.add(new SqlIdentifier(name, node.getParserPosition())));
        return SqlStdOperatorTable.AS.createCall(node.getParserPosition(), operands);
    }

    public static SqlJoin join(SqlNode left, JoinType type, SqlNode right, @Nullable SqlNode condition) {
        SqlParserPos position = right.getParserPosition();
        return new SqlJoin(
                position,
                left,
                SqlLiteral.createBoolean(false, position),
                type.symbol(position),
                right,
                (condition == null ? JoinConditionType.NONE : JoinConditionType.ON).symbol(position),
                condition);
    }

    /** Each left row with the rows that it gives on the right, or if it is an outer join at least with NULLs. */
    public static SqlJoin lateral(SqlNode left, SqlNode right, boolean outer) {
        return outer
                ? join(left, JoinType.LEFT, right, SqlLiteral.createBoolean(true, right.getParserPosition()))
                : join(left, JoinType.CROSS, right, null);
    }

    /** One without a frame. */
    public static SqlWindow window(SqlNodeList partition, SqlNodeList order, SqlParserPos position) {
        return SqlWindow.create(
                null, null, partition, order, SqlLiteral.createBoolean(false, position), null, null, null, position);
    }

    public static SqlNode and(@Nullable SqlNode first, SqlNode second) {
        return first == null ? second : SqlStdOperatorTable.AND.createCall(second.getParserPosition(), first, second);
    }

    public static SqlLiteral number(long value, SqlParserPos position) {
        SqlNumericLiteral digits = SqlLiteral.createExactNumeric(Long.toString(Math.abs(value)), position);
        return value < 0 ? SqlLiteral.createNegative(digits, position) : digits;
    }

    public static SqlLiteral text(String value, SqlParserPos position) {
        return SqlLiteral.createCharString(value, position);
    }

    /** Empty for anything but a string. */
    public static String textOf(@Nullable SqlNode node) {
        return node instanceof SqlCharStringLiteral text ? text.getValueAs(String.class) : "";
    }

    public static @Nullable BigDecimal numberOf(SqlNode node) {
        return node instanceof SqlNumericLiteral number ? number.getValueAs(BigDecimal.class) : null;
    }

    /** In upper case, and with its schema if it is written with one. Empty for anything but the call of a function. */
    public static String functionName(@Nullable SqlNode node) {
        return node instanceof SqlCall call && call.getOperator() instanceof SqlFunction function
                ? String.join(".", function.getNameAsId().names).toUpperCase(Locale.ROOT)
                : "";
    }

    /** Subqueries are not entered. */
    public static boolean contains(@Nullable SqlNode node, Predicate<SqlNode> test) {
        return !find(node, test).isEmpty();
    }

    /** Subqueries are not entered. */
    public static List<SqlNode> find(@Nullable SqlNode node, Predicate<SqlNode> test) {
        List<SqlNode> found = new ArrayList<>();
        find(node, test, found);
        return found;
    }

    private static void find(@Nullable SqlNode node, Predicate<SqlNode> test, List<SqlNode> found) {
        if (node != null && test.test(node)) {
            found.add(node);
        }
        List<SqlNode> children = node instanceof SqlNodeList list
                ? list
                : node instanceof SqlCall call && !call.isA(SqlKind.QUERY) ? call.getOperandList() : List.of();
        children.forEach(child -> find(child, test, found));
    }

    /** The same call with its operands passed through a function. A clause that is absent is null, and stays so. */
    public static SqlCall mapOperands(SqlCall call, SqlParserPos position, UnaryOperator<SqlNode> function) {
        SqlNode[] operands = call.getOperandList().toArray(SqlNode[]::new);
        for (int index = 0; index < operands.length; index++) {
            if (operands[index] != null) {
                operands[index] = function.apply(operands[index]);
            }
        }
        return call.getOperator().createCall(call.getFunctionQuantifier(), position, operands);
    }
}
