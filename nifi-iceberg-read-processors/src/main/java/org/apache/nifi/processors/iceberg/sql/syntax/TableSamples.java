package org.apache.nifi.processors.iceberg.sql.syntax;

import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** Writes TABLESAMPLE out as a subquery. Every method samples rows, which is as good as sampling blocks of them. */
public final class TableSamples {
    private static final BigDecimal ALL = BigDecimal.valueOf(100);

    private TableSamples() {}

    /** @param seed makes each run choose the same rows of the same files */
    public static SqlNode percent(SqlNode table, SqlNumericLiteral percent, @Nullable SqlNode seed) {
        SqlParserPos position = percent.getParserPosition();
        BigDecimal value = percent.getValueAs(BigDecimal.class);
        if (value.compareTo(ALL) > 0) {
            throw SqlErrors.refusal(position, "A sample has 100 percent at most");
        }
        SqlNode share = SqlLiteral.createExactNumeric(value.movePointLeft(2).toPlainString(), position);
        return named(
                table,
                SqlNodes.selectAll(
                        table, SqlStdOperatorTable.LESS_THAN.createCall(position, draw(table, seed), share)));
    }

    public static SqlNode rows(SqlNode table, SqlNumericLiteral count, @Nullable SqlNode seed) {
        return named(
                table,
                new SqlOrderBy(
                        count.getParserPosition(),
                        SqlNodes.selectAll(table, null),
                        SqlNodeList.of(draw(table, seed)),
                        null,
                        count));
    }

    private static SqlNode draw(SqlNode table, @Nullable SqlNode seed) {
        SqlParserPos position = table.getParserPosition();
        if (table instanceof SqlJoin || (seed != null && !(SqlUtil.stripAs(table) instanceof SqlIdentifier))) {
            throw SqlErrors.refusal(position, "A sample is taken of a table, or without a seed also of a subquery");
        }
        return seed == null
                ? SqlNodes.function("RAND", position)
                : SqlNodes.function(
                        "$DRAW",
                        position,
                        seed,
                        new SqlIdentifier("_file", position),
                        new SqlIdentifier("_pos", position));
    }

    private static SqlNode named(SqlNode table, SqlNode query) {
        String alias = SqlValidatorUtil.alias(table);
        return alias == null ? query : SqlNodes.as(query, List.of(alias));
    }
}
