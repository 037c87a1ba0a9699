package org.apache.nifi.processors.iceberg.sql.parse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlUnnestOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/**
 * Writes out the functions that give rows. Most become UNNEST. One that reads the catalog becomes the name of a table, with a
 * label before it as if that were a namespace, so that each run can resolve it like any other.
 */
public final class TableFunctions extends SqlShuttle {
    public static final String VERSION = "$VERSION";
    public static final String CHANGES = "CHANGES";
    public static final String LISTING = "$SHOW";

    private static final Set<String> IN_SELECT_LIST = Set.of(
            "UNNEST",
            "EXPLODE",
            "EXPLODE_OUTER",
            "JSON_ARRAY_ELEMENTS_TEXT",
            "JSONB_ARRAY_ELEMENTS_TEXT",
            "REGEXP_SPLIT_TO_TABLE");

    private final Map<String, SqlCall> calls = new LinkedHashMap<>();

    TableFunctions() {}

    /** By their labels. The first operand of each is the name of its table. */
    Map<String, SqlCall> calls() {
        return calls;
    }

    @Override
    public @Nullable SqlNode visit(SqlCall call) {
        boolean named = call.getKind() == SqlKind.AS;
        SqlNode table = named ? call.operand(0) : call;
        SqlNode bare = table.getKind() == SqlKind.LATERAL ? ((SqlCall) table).operand(0) : table;
        List<String> names = named && bare.isA(Set.of(SqlKind.COLLECTION_TABLE, SqlKind.UNNEST))
                ? SqlIdentifier.simpleNames(call.getOperandList().subList(1, call.operandCount()))
                : List.of();
        if (bare.getKind() == SqlKind.COLLECTION_TABLE) {
            return rowsOf((SqlCall) Objects.requireNonNull(super.visit(((SqlCall) bare).<SqlCall>operand(0))), names);
        }
        SqlNode visited = super.visit(call);
        if (bare.getKind() == SqlKind.UNNEST
                && visited instanceof SqlCall alias
                && named
                && alias.operand(0) instanceof SqlCall unnest
                && unnest.getOperator() instanceof SqlUnnestOperator operator
                && unnest.operandCount() == 1
                && names.size() == (operator.withOrdinality ? 3 : 2)) {
            // One name for several fields is the name of the struct.
            unnest.setOperand(0, SqlNodes.function("$UNEXPANDED", unnest.getParserPosition(), unnest.getOperandList()));
        }
        if (visited instanceof SqlSelect select) {
            moveGeneratorToFrom(select);
        }
        return visited;
    }

    private SqlNode rowsOf(SqlCall function, List<String> names) {
        String name = SqlNodes.functionName(function);
        SqlParserPos position = function.getParserPosition();
        List<SqlNode> operands = function.getOperandList();
        return switch (name) {
            case VERSION, LISTING -> labelled(function, function.operand(0), names);
            case CHANGES -> labelled(function, changedTable(function), names);
            case "GENERATE_SERIES" -> column(function, names, "generate_series");
            case "RANGE" ->
                unnest(
                        SqlNodes.function(name, position, operands),
                        names.size() > 1 ? names : List.of(aliasOf(names, "range"), "id"));
            case "EXPLODE", "EXPLODE_OUTER" ->
                unnest(SqlNodes.function("$EXPLODED", position, operands), names.isEmpty() ? List.of("col") : names);
            case "POSEXPLODE", "POSEXPLODE_OUTER" ->
                unnest(SqlNodes.function("$POSEXPLODED", position, operands), names);
            case "INLINE", "INLINE_OUTER" -> unnest(only(function), names);
            case "FLATTEN" -> unnest(SqlNodes.function("$FLATTENED", position, only(function)), names);
            case "JSON_ARRAY_ELEMENTS_TEXT", "JSONB_ARRAY_ELEMENTS_TEXT", "REGEXP_SPLIT_TO_TABLE" ->
                column(listOf(function), names, "value");
            case "TABLE_CHANGES", "SYSTEM.TABLE_CHANGES" ->
                throw SqlErrors.refusal(
                        position,
                        "Engines disagree on the range and the columns of TABLE_CHANGES. Write CHANGES('table', after, until)");
            default ->
                throw SqlErrors.refusal(
                        position,
                        "The table function " + name
                                + " is not supported. There are CHANGES, GENERATE_SERIES, RANGE, UNNEST, EXPLODE, POSEXPLODE, INLINE and FLATTEN");
        };
    }

    private static SqlNode listOf(SqlCall function) {
        SqlParserPos position = function.getParserPosition();
        return switch (SqlNodes.functionName(function)) {
            case "REGEXP_SPLIT_TO_TABLE" -> SqlNodes.function("REGEXP_SPLIT", position, function.getOperandList());
            case "UNNEST", "EXPLODE", "EXPLODE_OUTER" ->
                SqlNodes.function("$EXPLODED", position, function.getOperandList());
            default ->
                SqlNodes.function("FROM_JSON", position, only(function), SqlNodes.text("ARRAY<STRING>", position));
        };
    }

    private static SqlNode only(SqlCall function) {
        SqlNode operand = function.operandCount() == 1 ? function.operand(0) : null;
        if (operand instanceof SqlCall named && named.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
            operand = named.operand(1).toString().equalsIgnoreCase("input") ? named.operand(0) : null;
        }
        if (operand == null) {
            throw SqlErrors.refusal(
                    function.getParserPosition(), SqlNodes.functionName(function) + " takes only its input");
        }
        return operand;
    }

    private static String aliasOf(List<String> names, String otherwise) {
        return names.isEmpty() ? otherwise : names.getFirst();
    }

    /** As in PostgreSQL, the alias of a function with one column names that too. */
    private static SqlNode column(SqlNode list, List<String> names, String otherwise) {
        return unnest(list, names.size() > 1 ? names : List.of(aliasOf(names, otherwise), aliasOf(names, otherwise)));
    }

    private static SqlNode unnest(SqlNode list, List<String> names) {
        SqlNode rows = SqlStdOperatorTable.UNNEST.createCall(list.getParserPosition(), list);
        return names.isEmpty() ? rows : SqlNodes.as(rows, names);
    }

    private static SqlIdentifier changedTable(SqlCall function) {
        SqlNode table = function.operandCount() == 0 || function.operandCount() > 3 ? null : function.operand(0);
        if (table instanceof SqlIdentifier name) {
            return name;
        }
        if (table == null || SqlNodes.textOf(table).isEmpty()) {
            throw SqlErrors.refusal(
                    function.getParserPosition(),
                    "Write CHANGES('table', after, until), where each end is a snapshot, a tag or a time");
        }
        return new SqlIdentifier(List.of(SqlNodes.textOf(table).split("\\.", -1)), table.getParserPosition());
    }

    private SqlNode labelled(SqlCall function, SqlIdentifier table, List<String> names) {
        String label = "function " + (calls.size() + 1);
        calls.put(label, function);
        SqlIdentifier name =
                new SqlIdentifier(PlanNodes.concat(List.of(label), table.names), function.getParserPosition());
        return SqlNodes.as(name, names.isEmpty() ? List.of(table.names.getLast()) : names);
    }

    /** {@code SELECT id, explode(tags) FROM t} is a join of each row with its own list. */
    private static void moveGeneratorToFrom(SqlSelect select) {
        List<SqlNode> items = select.getSelectList();
        int[] found = IntStream.range(0, items.size())
                .filter(index -> IN_SELECT_LIST.contains(SqlNodes.functionName(SqlUtil.stripAs(items.get(index)))))
                .toArray();
        if (found.length == 0) {
            return;
        }
        SqlNode item = items.get(found[0]);
        SqlCall function = (SqlCall) SqlUtil.stripAs(item);
        String name = SqlNodes.functionName(function);
        SqlParserPos position = item.getParserPosition();
        if (found.length > 1
                || select.getQualify() != null
                || SqlNodes.contains(select.getSelectList(), node -> node.getKind() == SqlKind.OVER)) {
            throw SqlErrors.refusal(
                    position, "With a window or with a second such function, write " + name + " in the FROM clause");
        }
        SqlIdentifier element = new SqlIdentifier(List.of("generated rows", "generated value"), position);
        SqlNode rows = unnest(listOf(function), element.names);
        SqlNode from = select.getFrom();
        select.setFrom(from == null ? rows : SqlNodes.lateral(from, rows, name.endsWith("_OUTER")));
        items.replaceAll(other -> other instanceof SqlIdentifier star && star.isStar() && star.names.size() == 1
                ? new SqlStarExclude(position, star, SqlNodeList.of(element))
                : other);
        String alias = item == function
                ? (name.startsWith("EXPLODE") ? "col" : name.toLowerCase(Locale.ROOT))
                : SqlValidatorUtil.alias(item, 0);
        items.set(found[0], SqlNodes.as(element, List.of(alias)));
    }
}
