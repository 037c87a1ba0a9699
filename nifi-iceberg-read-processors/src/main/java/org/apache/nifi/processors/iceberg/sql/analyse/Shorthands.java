package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.fun.SqlPosixRegexOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.nifi.processors.iceberg.sql.plan.PlanNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.apache.nifi.processors.iceberg.sql.syntax.SyntaxOperators;
import org.jspecify.annotations.Nullable;

/** Writes out the operators of other engines that are short for something else. */
final class Shorthands {
    private static final Pattern SKIPS_NULLS = Pattern.compile(
            "COUNT(IF)?|SUM|AVG|MIN|MAX|EVERY|SOME|(BOOL_|BIT_|STDDEV|VAR|COVAR_|REGR_|\\$PERCENTILE_)\\w*");

    private final SqlCall call;
    private final SqlParserPos position;

    private Shorthands(SqlCall call) {
        this.call = call;
        this.position = call.getParserPosition();
    }

    /** Null if the call is none. The result is still to be resolved, and may hold an operand several times. */
    static @Nullable SqlNode expand(SqlCall call) {
        Shorthands shorthands = new Shorthands(call);
        return call.getOperator().getKind() == SqlKind.OTHER ? shorthands.ofSyntax() : shorthands.ofStandard();
    }

    private @Nullable SqlNode ofSyntax() {
        SqlOperator operator = call.getOperator();
        if (operator.equals(SyntaxOperators.AT_TIME_ZONE)) {
            return sql("TIMEZONE(?, ?)", call.operand(1), call.operand(0));
        }
        if (operator.equals(SyntaxOperators.JSON_TEXT_ARROW)) {
            return json("GET_JSON_OBJECT", call, "");
        }
        if (operator.equals(SyntaxOperators.JSON_ARROW)) {
            return json("JSON_EXTRACT", call, "");
        }
        if (operator.equals(SyntaxOperators.BITWISE_AND)) {
            return sql("BITAND(?, ?)", call.operand(0), call.operand(1));
        }
        if (operator.equals(SyntaxOperators.DIV)) {
            return sql("CAST(TRUNCATE(? / ?) AS BIGINT)", call.operand(0), call.operand(1));
        }
        if (operator.equals(SyntaxOperators.INTERVAL_PARTS)) {
            if (call.<SqlIntervalLiteral>operand(0).getTypeName().isYearMonth()) {
                throw SqlErrors.refusal(
                        position,
                        "An interval of both months and days can only be added to a date or a timestamp, or taken from one");
            }
            return sql("? + ?", call.operand(0), call.operand(1));
        }
        return operator.equals(SqlStdOperatorTable.COLON) ? jsonPath() : null;
    }

    private @Nullable SqlNode ofStandard() {
        SqlOperator operator = call.getOperator();
        SqlOperator second =
                call.operandCount() > 1 && call.operand(1) instanceof SqlCall right ? right.getOperator() : null;
        if (operator.equals(SqlStdOperatorTable.COLON)) {
            return jsonPath();
        }
        if (operator instanceof SqlPosixRegexOperator match) {
            return negatedIf(
                    match.getName().startsWith("NEGATED"),
                    search(match.getKind() == SqlKind.POSIX_REGEX_CASE_SENSITIVE));
        }
        if (operator instanceof SqlQuantifyOperator
                && call.operand(1) instanceof SqlNodeList list
                && list.size() == 1
                && (operator.equals(SqlStdOperatorTable.ALL_NE) || operator.equals(SqlStdOperatorTable.SOME_EQ))) {
            return negatedIf(operator.equals(SqlStdOperatorTable.ALL_NE), isAmong(call.operand(0), list.getFirst()));
        }
        if (SyntaxOperators.ANY_PATTERN.equals(second) || SyntaxOperators.ALL_PATTERNS.equals(second)) {
            return likeEach(
                    SyntaxOperators.ANY_PATTERN.equals(second) ? SqlStdOperatorTable.OR : SqlStdOperatorTable.AND);
        }
        if (SyntaxOperators.SLICE.equals(second)) {
            SqlCall ends = call.operand(1);
            return sql("LIST_SLICE(?, ?, ?)", call.operand(0), ends.operand(0), ends.operand(1));
        }
        return switch (call.getKind()) {
            case PLUS, MINUS -> addParts();
            case SIMILAR -> negatedIf(((SqlLikeOperator) operator).isNegated(), similar());
            case OVER -> call.<SqlNode>operand(0).getKind() == SqlKind.FILTER ? filteredWindow() : windowedPercentile();
            case FILTER -> filteredPercentile();
            case WITHIN_GROUP -> orderInside();
            case GROUP_CONCAT -> groupConcat();
            default -> null;
        };
    }

    private SqlNode sql(String template, SqlNode... values) {
        return Macros.sql(call, template, values);
    }

    private SqlNode negatedIf(boolean negated, SqlNode condition) {
        return negated ? SqlStdOperatorTable.NOT.createCall(position, condition) : condition;
    }

    private @Nullable SqlNode addParts() {
        for (int side = call.getKind() == SqlKind.PLUS ? 0 : 1; side < call.operandCount(); side++) {
            if (call.operand(side) instanceof SqlCall parts
                    && parts.getOperator().equals(SyntaxOperators.INTERVAL_PARTS)) {
                return parts.getOperandList().stream()
                        .reduce(
                                call.operand(1 - side),
                                (sum, part) -> call.getOperator().createCall(position, sum, part));
            }
        }
        return null;
    }

    private SqlNode likeEach(SqlOperator junction) {
        SqlCall patterns = call.operand(1);
        boolean listed =
                patterns.operandCount() == 1 && patterns.operand(0).getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR;
        return (listed ? patterns.<SqlCall>operand(0) : patterns)
                .getOperandList().stream()
                        .<SqlNode>map(pattern -> SqlNodes.mapOperands(
                                call, position, operand -> operand == patterns ? pattern : operand))
                        .reduce((left, right) -> junction.createCall(position, left, right))
                        .orElseThrow(() -> SqlErrors.refusal(position, "There is no pattern"));
    }

    /** Calcite has no window over a filter. Where the aggregate leaves out NULLs, the filter can make them. */
    private SqlNode filteredWindow() {
        SqlCall filter = call.operand(0);
        Shorthands ofFilter = new Shorthands(filter);
        SqlNode percentile = ofFilter.filteredPercentile();
        if (percentile != null) {
            return call.getOperator().createCall(position, percentile, call.operand(1));
        }
        SqlCall aggregate = filter.operand(0);
        if (aggregate.operandCount() == 0
                || !SKIPS_NULLS.matcher(SqlNodes.functionName(aggregate)).matches()) {
            throw SqlErrors.refusal(
                    position,
                    "This aggregate cannot have both FILTER and OVER. Put a CASE into its argument, or filter its result");
        }
        SqlNode last = aggregate.getOperandList().getLast();
        SqlNode value = ofFilter.filtered(AllColumns.isStar(last) ? SqlLiteral.createBoolean(true, position) : last);
        SqlNode filtered = SqlNodes.mapOperands(aggregate, position, operand -> operand == last ? value : operand);
        return call.getOperator().createCall(position, filtered, call.operand(1));
    }

    /** Calcite has no window over an aggregate with an order of its own. */
    private @Nullable SqlNode windowedPercentile() {
        if (call.operand(0) instanceof SqlCall ordered
                && ordered.getKind() == SqlKind.WITHIN_GROUP
                && ordered.operand(0) instanceof SqlCall percentile
                && SqlNodes.functionName(percentile).matches("PERCENTILE_(CONT|DISC)")
                && percentile.operandCount() == 1
                && ordered.operand(1) instanceof SqlNodeList order
                && order.size() == 1) {
            return call.getOperator()
                    .createCall(
                            position,
                            SqlNodes.function(
                                    "$" + SqlNodes.functionName(percentile),
                                    position,
                                    percentile.operand(0),
                                    order.getFirst()),
                            call.operand(1));
        }
        return null;
    }

    /** Calcite cannot type it. A percentile leaves out NULLs, so the filter can make them. */
    private @Nullable SqlNode filteredPercentile() {
        if (call.operand(0) instanceof SqlCall ordered
                && ordered.getKind() == SqlKind.WITHIN_GROUP
                && SqlNodes.functionName(ordered.operand(0)).matches("PERCENTILE_(CONT|DISC)")
                && ordered.operand(1) instanceof SqlNodeList order
                && order.size() == 1) {
            return ordered.getOperator()
                    .createCall(position, ordered.operand(0), SqlNodeList.of(filtered(order.getFirst())));
        }
        return null;
    }

    private SqlNode filtered(SqlNode key) {
        return key.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))
                ? SqlNodes.mapOperands((SqlCall) key, position, this::filtered)
                : sql("CASE WHEN ? THEN ? END", call.operand(1), key);
    }

    /** Calcite takes the order of these two inside their brackets only. */
    private @Nullable SqlNode orderInside() {
        return call.operand(0) instanceof SqlCall aggregate
                        && SqlNodes.functionName(aggregate).matches("(ARRAY|STRING)_AGG")
                        && !(aggregate.getOperandList().getLast() instanceof SqlNodeList)
                ? aggregate
                        .getOperator()
                        .createCall(
                                aggregate.getFunctionQuantifier(),
                                position,
                                PlanNodes.concat(aggregate.getOperandList(), List.of(call.<SqlNode>operand(1))))
                : null;
    }

    private SqlNode groupConcat() {
        return SqlLibraryOperators.STRING_AGG.createCall(
                call.getFunctionQuantifier(),
                position,
                call.getOperandList().stream()
                        .sorted(Comparator.comparing(SqlNodeList.class::isInstance))
                        .map(operand -> operand.getKind() == SqlKind.SEPARATOR
                                ? ((SqlCall) operand).<SqlNode>operand(0)
                                : operand)
                        .toList());
    }

    private SqlNode json(String function, SqlCall arrow, String laterSteps) {
        SqlNode key = arrow.operand(1);
        String steps = (SqlNodes.textOf(key).matches("(?s)\\$([.\\[].*)?")
                        ? SqlNodes.textOf(key).substring(1)
                        : stepTo(key))
                + laterSteps;
        return arrow.operand(0) instanceof SqlCall earlier
                        && earlier.getOperator().equals(SyntaxOperators.JSON_ARROW)
                ? json(function, earlier, steps)
                : SqlNodes.function(function, position, arrow.operand(0), SqlNodes.text("$" + steps, position));
    }

    /** Snowflake's {@code json:items[0].name}. */
    private SqlNode jsonPath() {
        String steps = call.<SqlNodeList>operand(1).stream()
                .map(key ->
                        stepTo(key instanceof SqlIdentifier name ? SqlNodes.text(name.names.getLast(), position) : key))
                .collect(Collectors.joining());
        return sql("GET_JSON_OBJECT(?, ?)", call.operand(0), SqlNodes.text("$" + steps, position));
    }

    private String stepTo(SqlNode key) {
        if (key instanceof SqlNumericLiteral index) {
            return "[" + index.toValue() + "]";
        }
        if (!(key instanceof SqlCharStringLiteral) || SqlNodes.textOf(key).contains("\"")) {
            throw SqlErrors.refusal(
                    position, "Write a name or a position after an arrow, or use GET_JSON_OBJECT with a path");
        }
        return ".\"" + SqlNodes.textOf(key) + "\"";
    }

    /** In PostgreSQL a dot matches a line break too. */
    private SqlNode search(boolean caseSensitive) {
        String flags = caseSensitive ? "(?s)" : "(?siu)";
        return call.operand(1) instanceof SqlCharStringLiteral pattern
                ? sql("REGEXP_LIKE(?, ?)", call.operand(0), SqlNodes.text(flags + SqlNodes.textOf(pattern), position))
                : sql("REGEXP_LIKE(?, ? || ?)", call.operand(0), SqlNodes.text(flags, position), call.operand(1));
    }

    /** A percent sign shows that it is PostgreSQL's, and a repeated dot that it is DuckDB's regular expression. */
    private SqlNode similar() {
        String pattern = SqlNodes.textOf(call.operand(1));
        String outsideClasses = pattern.replaceAll("\\\\.|\\[[^]]+]", "");
        boolean postgres = outsideClasses.contains("%");
        boolean duckDb = outsideClasses.matches("(?s).*\\.[*+].*");
        if (!(call.operand(1) instanceof SqlCharStringLiteral)
                || call.operandCount() > 2
                || (postgres == duckDb && outsideClasses.matches("(?s).*[_.^$].*"))) {
            throw SqlErrors.refusal(
                    position,
                    "SIMILAR TO has LIKE's wildcards in PostgreSQL, and is a regular expression in DuckDB. Write REGEXP_FULL_MATCH, or a literal pattern with %");
        }
        String regex = !postgres
                ? pattern
                : "(?s)"
                        + Pattern.compile("\\\\.|\\[[^]]+]|[%_.^$]")
                                .matcher(pattern)
                                .replaceAll(found -> Matcher.quoteReplacement(
                                        switch (found.group()) {
                                            case "%" -> ".*";
                                            case "_" -> ".";
                                            case ".", "^", "$" -> "\\" + found.group();
                                            default -> found.group();
                                        }));
        return sql("REGEXP_FULL_MATCH(?, ?)", call.operand(0), SqlNodes.text(regex, position));
    }

    /** As IN: where nothing is equal, a NULL on either side makes it unknown. */
    private SqlNode isAmong(SqlNode value, SqlNode list) {
        if (list.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR) {
            return SqlStdOperatorTable.IN.createCall(
                    position, value, SqlNodeList.of(position, ((SqlCall) list).getOperandList()));
        }
        return sql(
                "CASE WHEN ARRAY_CONTAINS(?, ?) THEN TRUE WHEN CARDINALITY(?) = 0 OR (? IS NOT NULL AND CARDINALITY(FILTER(?, _x -> _x IS NULL)) = 0) THEN FALSE END",
                list,
                value,
                list,
                value,
                list);
    }
}
