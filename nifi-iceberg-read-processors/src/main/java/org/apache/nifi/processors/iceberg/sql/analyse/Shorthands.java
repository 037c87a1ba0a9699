package org.apache.nifi.processors.iceberg.sql.analyse;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlPosixRegexOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.sql.grammar.QueryParser;
import org.apache.nifi.processors.iceberg.sql.parse.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Writes out the operators and functions of other engines that are short for something in standard SQL. */
final class Shorthands {
    /** Nobody anchors a pattern that must match the whole string anyway, and with .* at both ends it makes no difference. */
    private static final Pattern SEARCHING = Pattern.compile("(?s)\\^.*|.*[^\\\\]\\$|\\.\\*.*\\.\\*");

    private final SqlParserPos position;

    private Shorthands(SqlParserPos position) {
        this.position = position;
    }

    /** Null if the call is none. The result is still to be resolved, and may hold an operand several times. */
    static @Nullable SqlNode expand(SqlCall call) {
        return new Shorthands(call.getParserPosition()).of(call, call.getOperandList());
    }

    private @Nullable SqlNode of(SqlCall call, List<SqlNode> operands) {
        SqlOperator operator = call.getOperator();
        if (operator.equals(QueryParser.AT_TIME_ZONE)) {
            return function("TIMEZONE", operands.get(1), operands.get(0));
        }
        if (operator.equals(QueryParser.JSON_TEXT_ARROW)) {
            return jsonText(call, "");
        }
        if (operator.equals(QueryParser.JSON_ARROW)) {
            throw SqlErrors.refusal(
                    position, "There is no JSON type for -> to give. Write ->> for the last step, which gives text");
        }
        if (operator instanceof SqlPosixRegexOperator match) {
            SqlNode found =
                    search(operands.get(0), operands.get(1), match.getKind() == SqlKind.POSIX_REGEX_CASE_SENSITIVE);
            return match.getName().startsWith("NEGATED") ? of(SqlStdOperatorTable.NOT, found) : found;
        }
        if (operator instanceof SqlQuantifyOperator
                && operands.get(1) instanceof SqlNodeList list
                && list.size() == 1) {
            if (operator.equals(SqlStdOperatorTable.ALL_NE)) {
                return of(SqlStdOperatorTable.NOT, isAmong(operands.get(0), list.getFirst()));
            }
            return operator.equals(SqlStdOperatorTable.SOME_EQ) ? isAmong(operands.get(0), list.getFirst()) : null;
        }
        return operator instanceof SqlUnresolvedFunction && call.getFunctionQuantifier() == null
                ? named(operator.getName().toUpperCase(Locale.ROOT) + "/" + operands.size(), operands)
                : null;
    }

    private @Nullable SqlNode named(String nameAndCount, List<SqlNode> operands) {
        return switch (nameAndCount) {
            case "COUNT_IF/1" -> function("COUNTIF", operands.getFirst());
            case "MEAN/1" -> function("AVG", operands.getFirst());
            case "MEDIAN/1" ->
                percentile("PERCENTILE_CONT", operands.getFirst(), SqlLiteral.createExactNumeric("0.5", position));
            case "PERCENTILE/2", "QUANTILE_CONT/2" -> percentile("PERCENTILE_CONT", operands.get(0), operands.get(1));
            case "APPROX_PERCENTILE/2",
                    "APPROX_PERCENTILE/3",
                    "PERCENTILE_APPROX/2",
                    "PERCENTILE_APPROX/3",
                    "APPROX_QUANTILE/2",
                    "QUANTILE_DISC/2" -> approximate(nameAndCount, operands);
            case "CORR/2" -> correlation(operands.get(0), operands.get(1));
            case "ISNULL/1" -> of(SqlStdOperatorTable.IS_NULL, operands.getFirst());
            case "ISNOTNULL/1" -> of(SqlStdOperatorTable.IS_NOT_NULL, operands.getFirst());
            case "ZEROIFNULL/1" -> function("COALESCE", operands.getFirst(), zero());
            case "NULLIFZERO/1" -> function("NULLIF", operands.getFirst(), zero());
            case "STRLEN/1" -> function("OCTET_LENGTH", operands.getFirst());
            case "LIST_CONTAINS/2" -> function("ARRAY_CONTAINS", operands.get(0), operands.get(1));
            case "CONVERT_TIMEZONE/3" ->
                function(
                        "TIMEZONE",
                        operands.get(1),
                        function(
                                "TIMEZONE",
                                operands.get(0),
                                LiteralSyntax.cast(
                                        operands.get(2), SqlTypes.timestamp(false, SqlTypes.MICROSECOND_DIGITS))));
            default -> null;
        };
    }

    /** A third operand is Spark's accuracy, unless Trino's weight has moved the fraction there. */
    private SqlNode approximate(String nameAndCount, List<SqlNode> operands) {
        if (nameAndCount.equals("APPROX_PERCENTILE/3")
                && !(operands.get(2) instanceof SqlNumericLiteral accuracy
                        && accuracy.getValueAs(BigDecimal.class).compareTo(BigDecimal.ONE) > 0)) {
            throw SqlErrors.refusal(position, "APPROX_PERCENTILE takes no weights");
        }
        return percentile("PERCENTILE_DISC", operands.get(0), operands.get(1));
    }

    private SqlNode percentile(String name, SqlNode value, SqlNode fraction) {
        return of(SqlStdOperatorTable.WITHIN_GROUP, function(name, fraction), SqlNodeList.of(position, List.of(value)));
    }

    private SqlNode correlation(SqlNode first, SqlNode second) {
        SqlNode y = LiteralSyntax.cast(first, SqlTypes.FACTORY.createSqlType(SqlTypeName.DOUBLE));
        SqlNode x = LiteralSyntax.cast(second, SqlTypes.FACTORY.createSqlType(SqlTypeName.DOUBLE));
        SqlNode spread = of(
                SqlStdOperatorTable.MULTIPLY,
                function("SQRT", function("REGR_SXX", y, x)),
                function("SQRT", function("REGR_SYY", y, x)));
        return of(
                SqlStdOperatorTable.DIVIDE,
                of(SqlStdOperatorTable.MULTIPLY, function("COVAR_POP", y, x), function("REGR_COUNT", y, x)),
                function("NULLIF", spread, zero()));
    }

    private SqlNode jsonText(SqlCall arrow, String laterSteps) {
        String step =
                switch (arrow.<SqlNode>operand(1)) {
                    case SqlNumericLiteral index -> "[" + index.toValue() + "]";
                    case SqlCharStringLiteral key
                    when key.getValueAs(String.class).matches("(?s)\\$[.\\[].*") ->
                        key.getValueAs(String.class).substring(1);
                    case SqlCharStringLiteral key
                    when !key.getValueAs(String.class).contains("\"") -> ".\"" + key.getValueAs(String.class) + "\"";
                    default ->
                        throw SqlErrors.refusal(
                                position,
                                "Write a name or a position after an arrow, or use GET_JSON_OBJECT with a path");
                };
        return arrow.operand(0) instanceof SqlCall earlier
                        && earlier.getOperator().equals(QueryParser.JSON_ARROW)
                ? jsonText(earlier, step + laterSteps)
                : function(
                        "GET_JSON_OBJECT",
                        arrow.operand(0),
                        SqlLiteral.createCharString("$" + step + laterSteps, position));
    }

    private SqlNode search(SqlNode text, SqlNode pattern, boolean caseSensitive) {
        if (!(pattern instanceof SqlCharStringLiteral literal)
                || (caseSensitive
                        && !SEARCHING.matcher(literal.getValueAs(String.class)).matches())) {
            throw SqlErrors.refusal(
                    position,
                    "~ finds a match anywhere in PostgreSQL, and must match the whole string in DuckDB. Write REGEXP_LIKE for the one, or a pattern between ^ and $ for the other");
        }
        // In PostgreSQL a dot matches a line break too.
        return function(
                "REGEXP_LIKE",
                text,
                SqlLiteral.createCharString(
                        (caseSensitive ? "(?s)" : "(?siu)") + literal.getValueAs(String.class), position));
    }

    /** As IN: where nothing is equal, a NULL on either side makes it unknown. */
    private SqlNode isAmong(SqlNode value, SqlNode list) {
        if (list.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR) {
            return of(SqlStdOperatorTable.IN, value, SqlNodeList.of(position, ((SqlCall) list).getOperandList()));
        }
        SqlNode size = function("CARDINALITY", list);
        SqlNode certain = of(
                SqlStdOperatorTable.AND,
                of(SqlStdOperatorTable.IS_NOT_NULL, value),
                of(SqlStdOperatorTable.EQUALS, size, function("CARDINALITY", function("ARRAY_COMPACT", list))));
        return new SqlCase(
                position,
                null,
                SqlNodeList.of(
                        function("ARRAY_CONTAINS", list, value),
                        of(SqlStdOperatorTable.OR, of(SqlStdOperatorTable.EQUALS, size, zero()), certain)),
                SqlNodeList.of(SqlLiteral.createBoolean(true, position), SqlLiteral.createBoolean(false, position)),
                SqlLiteral.createNull(position));
    }

    private SqlNode zero() {
        return SqlLiteral.createExactNumeric("0", position);
    }

    private SqlNode of(SqlOperator operator, SqlNode... operands) {
        return operator.createCall(position, operands);
    }

    private SqlNode function(String name, SqlNode... operands) {
        return of(
                new SqlUnresolvedFunction(
                        new SqlIdentifier(name, position),
                        null,
                        null,
                        null,
                        null,
                        SqlFunctionCategory.USER_DEFINED_FUNCTION),
                operands);
    }
}
