package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlStarReplace;
import org.apache.calcite.sql.SqlUtil;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;

/** Writes GROUP BY ALL and ORDER BY ALL out, as positions in the SELECT list. */
final class AllColumns {
    private AllColumns() {}

    static boolean isStar(SqlNode item) {
        return item instanceof SqlStarExclude
                || item instanceof SqlStarReplace
                || (item instanceof SqlIdentifier name && name.isStar());
    }

    /** The word is reserved, so a column of that name has quotes. */
    private static boolean isAll(SqlNode key) {
        return key instanceof SqlIdentifier name && name.names.equals(List.of("ALL")) && !name.isComponentQuoted(0);
    }

    static void group(SqlSelect select) {
        SqlNodeList keys = select.getGroup();
        if (keys == null || keys.size() != 1 || !isAll(keys.getFirst())) {
            return;
        }
        keys.clear();
        List<SqlNode> items = select.getSelectList();
        for (int index = 0; index < items.size(); index++) {
            SqlNode item = items.get(index);
            if (isStar(item)) {
                throw SqlErrors.refusal(item.getParserPosition(), "With GROUP BY ALL, name the columns in place of *");
            }
            SqlNode value = SqlUtil.stripAs(item);
            if (SqlNodes.contains(value, SqlIdentifier.class::isInstance)
                    && !SqlNodes.contains(value, AllColumns::isAggregate)) {
                keys.add(position(index, item));
            }
        }
    }

    private static boolean isAggregate(SqlNode node) {
        if (!(node instanceof SqlCall call)) {
            return false;
        }
        return call.getKind() == SqlKind.OVER
                || call.getOperator().isAggregator()
                || SqlOperators.isAggregate(SqlNodes.functionName(call));
    }

    static void order(SqlSelect select, IntSupplier columns) {
        SqlNodeList keys = select.getOrderList();
        if (keys == null || keys.size() != 1 || !isAll(undirected(keys.getFirst()))) {
            return;
        }
        SqlNode all = keys.removeFirst();
        IntStream.range(0, columns.getAsInt()).forEach(index -> keys.add(directed(position(index, all), all)));
    }

    private static SqlNode undirected(SqlNode key) {
        return key instanceof SqlCall call && call.operandCount() == 1 ? undirected(call.operand(0)) : key;
    }

    private static SqlNode directed(SqlNode key, SqlNode like) {
        return like instanceof SqlCall call
                ? call.getOperator().createCall(call.getParserPosition(), directed(key, call.operand(0)))
                : key;
    }

    private static SqlNode position(int index, SqlNode place) {
        return SqlLiteral.createExactNumeric(Integer.toString(index + 1), place.getParserPosition());
    }
}
