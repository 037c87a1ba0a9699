package org.apache.nifi.processors.iceberg.sql.analyse;

import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.SyntaxOperators;

/** Writes DISTINCT ON, which the parser leaves in the QUALIFY clause, as the first row of each partition. */
final class DistinctOn {
    private DistinctOn() {}

    static void expand(SqlNode query, List<SqlNode> order) {
        if (query instanceof SqlWith with) {
            expand(with.body, order);
        } else if (query instanceof SqlSelect select
                && select.getQualify() instanceof SqlCall keys
                && keys.getOperator().equals(SyntaxOperators.DISTINCT_ON)) {
            SqlParserPos position = keys.getParserPosition();
            SqlNode window =
                    SqlNodes.window(expressions(keys.getOperandList(), select), expressions(order, select), position);
            SqlNode number = SqlStdOperatorTable.OVER.createCall(
                    position, SqlStdOperatorTable.ROW_NUMBER.createCall(position), window);
            select.setQualify(SqlStdOperatorTable.EQUALS.createCall(
                    position, number, SqlLiteral.createExactNumeric("1", position)));
        }
    }

    private static SqlNodeList expressions(List<SqlNode> keys, SqlSelect select) {
        return SqlNodeList.of(
                select.getParserPosition(),
                keys.stream()
                        .map(key -> expression(key, select.getSelectList()))
                        .toList());
    }

    /** A window knows neither the aliases nor the positions of the SELECT list. */
    private static SqlNode expression(SqlNode key, List<SqlNode> items) {
        if (key instanceof SqlCall call
                && Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST)
                        .contains(call.getKind())) {
            return call.getOperator().createCall(call.getParserPosition(), expression(call.operand(0), items));
        }
        if (key instanceof SqlNumericLiteral number) {
            int place = number.getValueAs(BigDecimal.class)
                    .min(BigDecimal.valueOf(items.size() + 1L))
                    .intValue();
            if (place < 1
                    || place > items.size()
                    || items.subList(0, place).stream().anyMatch(AllColumns::isStar)) {
                throw SqlErrors.refusal(
                        key.getParserPosition(), "With DISTINCT ON, write the column's name in place of this position");
            }
            return SqlUtil.stripAs(items.get(place - 1));
        }
        return items.stream()
                .filter(item -> item.getKind() == SqlKind.AS
                        && key instanceof SqlIdentifier name
                        && name.isSimple()
                        && name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item, 0)))
                .findFirst()
                .map(SqlUtil::stripAs)
                .orElse(key);
    }
}
