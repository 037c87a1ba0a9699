package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/**
 * Writes each recursive WITH query as a plain union, in whose second branch the query's name stands for a work table. The converter
 * knows both by their names. Calcite's own recursion takes a column for never NULL if the first rows have no NULL in it.
 */
public final class RecursiveQueries extends SqlShuttle {
    private static final String SEED = "seed of ";
    private static final String WORK_TABLE = "work table of ";

    private int count;

    RecursiveQueries() {}

    /** The recursion whose work table the node is, or null. */
    public static @Nullable String ofWorkTable(@Nullable SqlNode node) {
        return node instanceof SqlWithItem item ? after(WORK_TABLE, item.name.getSimple()) : null;
    }

    /** The recursion whose union the node is, or null. */
    public static @Nullable String ofUnion(SqlCall union) {
        return union.operand(0) instanceof SqlSelect first && first.getFrom() != null
                ? after(SEED, SqlValidatorUtil.alias(first.getFrom(), 0))
                : null;
    }

    private static @Nullable String after(String prefix, String name) {
        return name.startsWith(prefix) ? name.substring(prefix.length()) : null;
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        SqlNode visited = super.visit(call);
        if (!(visited instanceof SqlWithItem item) || !item.recursive.booleanValue()) {
            return visited;
        }
        return namesItself(item, item.query)
                ? named(item.name.getSimple(), null, asUnion(item))
                : named(item.name.getSimple(), item.columnList, item.query);
    }

    private static boolean namesItself(SqlWithItem item, SqlNode part) {
        return TableReferences.in(part).stream()
                .anyMatch(name -> name.size() == 1 && name.getFirst().equalsIgnoreCase(item.name.getSimple()));
    }

    private SqlNode asUnion(SqlWithItem item) {
        SqlParserPos position = item.getParserPosition();
        if (!(item.query instanceof SqlCall union)
                || union.getKind() != SqlKind.UNION
                || namesItself(item, union.operand(0))) {
            throw SqlErrors.refusal(
                    position,
                    "A recursive query is its first rows, UNION or UNION ALL, and then one SELECT that reads the query itself");
        }
        String id = item.name.getSimple() + " (" + ++count + ")";
        // The outer join makes every column nullable.
        SqlNode nullable = SqlNodes.select(
                new SqlIdentifier(List.of(SEED + id, ""), position),
                SqlNodes.lateral(
                        SqlNodes.select(SqlNodes.number(1, position), null, null),
                        new SqlIdentifier(SEED + id, position),
                        true),
                null);
        SqlNode step = with(
                List.of(
                        named(WORK_TABLE + id, null, nullable),
                        named(item.name.getSimple(), null, all(WORK_TABLE + id, position))),
                union.operand(1));
        return with(
                List.of(named(SEED + id, item.columnList, union.operand(0))),
                union.getOperator().createCall(position, all(SEED + id, position), step));
    }

    private static SqlNode all(String table, SqlParserPos position) {
        return SqlNodes.selectAll(new SqlIdentifier(table, position), null);
    }

    private static SqlNode named(String name, @Nullable SqlNodeList columns, SqlNode query) {
        SqlParserPos position = query.getParserPosition();
        return new SqlWithItem(
                position, new SqlIdentifier(name, position), columns, query, SqlLiteral.createBoolean(false, position));
    }

    private static SqlNode with(List<SqlNode> items, SqlNode body) {
        return new SqlWith(body.getParserPosition(), SqlNodeList.of(body.getParserPosition(), items), body);
    }
}
