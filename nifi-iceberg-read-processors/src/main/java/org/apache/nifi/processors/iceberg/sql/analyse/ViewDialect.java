package org.apache.nifi.processors.iceberg.sql.analyse;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/**
 * Gives the text of a view the meaning that it has in Spark or in Trino. Only what is known to mean the same, or can be made to,
 * is let through.
 */
public final class ViewDialect extends SqlShuttle {
    public static final List<String> KNOWN = List.of("spark", "trino");

    private static final Set<SqlKind> SAME_SYNTAX = Stream.of(
                    ("SELECT AS JOIN WITH WITH_ITEM ORDER_BY UNION INTERSECT EXCEPT VALUES ROW EQUALS NOT_EQUALS LESS_THAN LESS_THAN_OR_EQUAL"
                                    + " GREATER_THAN GREATER_THAN_OR_EQUAL IS_DISTINCT_FROM IS_NOT_DISTINCT_FROM IS_NULL IS_NOT_NULL IS_TRUE IS_FALSE"
                                    + " IS_NOT_TRUE IS_NOT_FALSE AND OR NOT IN NOT_IN SOME ALL BETWEEN LIKE RLIKE CASE EXISTS PLUS MINUS TIMES MOD"
                                    + " PLUS_PREFIX MINUS_PREFIX OVER WINDOW FILTER PRECEDING FOLLOWING DESCENDING NULLS_FIRST NULLS_LAST ROLLUP CUBE"
                                    + " GROUPING_SETS DOT UNNEST LATERAL INTERVAL ARRAY_VALUE_CONSTRUCTOR IGNORE_NULLS RESPECT_NULLS WITHIN_GROUP LAMBDA"
                                    + " ARGUMENT_ASSIGNMENT")
                            .split(" "))
            .map(SqlKind::valueOf)
            .collect(Collectors.toUnmodifiableSet());

    private static final String SAME_IN_BOTH =
            "COUNT SUM MIN MAX COUNT_IF BOOL_AND BOOL_OR EVERY ANY_VALUE STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP"
                    + " VAR_SAMP COVAR_POP COVAR_SAMP GROUPING ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST NTILE LAG LEAD FIRST_VALUE LAST_VALUE"
                    + " NTH_VALUE COALESCE NULLIF IF ABS SIGN FLOOR CEIL CEILING ROUND MOD POWER POW SQRT EXP LN LOG10 LOG2 UPPER LOWER LENGTH TRIM"
                    + " SUBSTR SUBSTRING REPLACE REVERSE POSITION LPAD RPAD CONCAT_WS REGEXP_LIKE REGEXP_REPLACE YEAR QUARTER MONTH DAY HOUR MINUTE SECOND DATE"
                    + " DATE_TRUNC DATE_ADD DATE_FORMAT CURRENT_DATE CURRENT_TIMESTAMP NOW CARDINALITY ELEMENT_AT MAP_KEYS MAP_VALUES ARRAY_JOIN ARRAY_DISTINCT"
                    + " ARRAY_SORT SLICE FLATTEN SEQUENCE TRANSFORM FILTER REDUCE ZIP_WITH MAP_FILTER TRANSFORM_VALUES \\$\\w+";

    private static final String SAME_IN_SPARK =
            "NVL IFNULL NVL2 ISNULL ISNOTNULL GREATEST LEAST PMOD TRY_DIVIDE UCASE LCASE CHAR_LENGTH INSTR LOCATE REPEAT"
                    + " TRANSLATE STARTSWITH ENDSWITH CONTAINS SPLIT_PART SUBSTRING_INDEX MD5 SHA1 SHA2 DAYOFMONTH DAYOFWEEK DAYOFYEAR WEEKOFYEAR DATE_SUB DATEDIFF"
                    + " ADD_MONTHS MONTHS_BETWEEN LAST_DAY TO_DATE MAKE_DATE UNIX_TIMESTAMP ARRAY SORT_ARRAY NAMED_STRUCT STRUCT EXISTS FORALL AGGREGATE"
                    + " GET_JSON_OBJECT COLLECT_LIST COLLECT_SET FIRST LAST MEDIAN PERCENTILE";

    private static final String SAME_IN_TRINO =
            "TRY TRUNCATE STRPOS STARTS_WITH SPLIT REGEXP_EXTRACT DAY_OF_MONTH DAY_OF_WEEK DAY_OF_YEAR WEEK WEEK_OF_YEAR"
                    + " LAST_DAY_OF_MONTH DATE_PARSE FORMAT_DATETIME FROM_UNIXTIME TO_UNIXTIME ARBITRARY ARRAY_AGG ANY_MATCH ALL_MATCH NONE_MATCH JSON_EXTRACT_SCALAR";

    private static final Pattern SAME_UNIT = Pattern.compile("YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE");

    /** Spark's average of decimals has so many more places than they have. */
    private static final int AVERAGE_PLACES = 4;

    private final boolean spark;
    private final Pattern sameFunctions;

    /** @param dialect one of {@link #KNOWN} */
    public ViewDialect(String dialect) {
        spark = dialect.equals("spark");
        sameFunctions =
                Pattern.compile((SAME_IN_BOTH + " " + (spark ? SAME_IN_SPARK : SAME_IN_TRINO)).replace(' ', '|'));
    }

    @Override
    public @Nullable SqlNode visit(SqlCall original) {
        SqlNode innermost = original;
        while (innermost.isA(Set.of(SqlKind.OVER, SqlKind.FILTER))) {
            innermost = ((SqlCall) innermost).operand(0);
        }
        if (SqlNodes.functionName(innermost).matches("AVG|MEAN")) {
            return average(original, (SqlCall) innermost);
        }
        SqlCall call = (SqlCall) Objects.requireNonNull(super.visit(original));
        if (spark && (call instanceof SqlOrderBy || call instanceof SqlWindow)) {
            (call instanceof SqlOrderBy query ? query.orderList : ((SqlWindow) call).getOrderList())
                    .replaceAll(ViewDialect::nullsLeast);
        }
        return switch (call.getKind()) {
            case DIVIDE ->
                spark
                        ? Macros.sql(
                                call,
                                "$SPARKS_QUOTIENT($NOT_INTEGER(?, ?) / ?, ?, ?)",
                                call.operand(0),
                                call.operand(1),
                                call.operand(1),
                                call.operand(0),
                                call.operand(1))
                        : Macros.sql(
                                call,
                                "$AT_SCALE(? / ?, 0, ?, ?)",
                                call.operand(0),
                                call.operand(1),
                                call.operand(0),
                                call.operand(1));
            case ITEM ->
                spark ? SqlNodes.function("$FROM_ZERO", call.getParserPosition(), call.getOperandList()) : call;
            case CAST, SAFE_CAST -> cast(call);
            case EXTRACT ->
                SAME_UNIT
                                .matcher(call.<SqlIntervalQualifier>operand(0)
                                        .getStartUnit()
                                        .name())
                                .matches()
                        ? call
                        : refuse(call, "this unit of EXTRACT");
            default -> call.isA(SAME_SYNTAX) ? call : function(call);
        };
    }

    private static SqlNode nullsLeast(SqlNode key) {
        return key.isA(Set.of(SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))
                ? key
                : SqlStdOperatorTable.NULLS_FIRST.createCall(key.getParserPosition(), key);
    }

    private SqlNode average(SqlCall whole, SqlCall average) {
        SqlNode value = Objects.requireNonNull(average.<SqlNode>operand(0).accept(this));
        SqlNode sameType =
                whole.getKind() == SqlKind.OVER ? value : SqlNodes.function("MIN", average.getParserPosition(), value);
        return Macros.sql(
                whole,
                "$AT_SCALE(?, ?, ?, 0)",
                translatedAround(whole, average),
                SqlNodes.number(spark ? AVERAGE_PLACES : 0, whole.getParserPosition()),
                sameType);
    }

    private SqlNode translatedAround(SqlCall call, SqlCall average) {
        return SqlNodes.mapOperands(
                call,
                call.getParserPosition(),
                operand -> call != average && operand == call.operand(0)
                        ? translatedAround((SqlCall) operand, average)
                        : Objects.requireNonNull(operand.accept(this)));
    }

    private SqlNode cast(SqlCall call) {
        String type = call.operand(1) instanceof SqlDataTypeSpec spec
                ? spec.getTypeName().getSimple().toUpperCase(Locale.ROOT)
                : "INTERVAL";
        String guard =
                switch (type) {
                    case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "LONG", "SHORT" ->
                        spark ? "$TRUNCATED" : "$ROUNDED";
                    case "VARCHAR", "STRING" -> "$PRINTED_ALIKE";
                    case "BOOLEAN", "DECIMAL", "REAL", "DOUBLE", "DATE", "TIMESTAMP_NTZ", "UUID" -> "";
                    default -> null;
                };
        if (guard == null && !(spark && type.equals("TIMESTAMP"))) {
            return refuse(call, "a cast to " + type);
        }
        return StringUtils.isEmpty(guard)
                ? call
                : call.getOperator()
                        .createCall(
                                call.getParserPosition(),
                                SqlNodes.function(guard, call.getParserPosition(), call.<SqlNode>operand(0)),
                                call.operand(1));
    }

    private SqlNode function(SqlCall call) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        SqlParserPos position = call.getParserPosition();
        List<SqlNode> operands = call.getOperandList();
        if (name.equals("||") || (name.equals("CONCAT") && !operands.isEmpty())) {
            return operands.stream()
                    .map(operand -> spark ? SqlNodes.function("$PRINTED_ALIKE", position, operand) : operand)
                    .reduce((left, right) -> SqlStdOperatorTable.CONCAT.createCall(position, left, right))
                    .orElseThrow();
        }
        return switch ((spark ? "spark " : "trino ") + name + "/" + operands.size()) {
            case "spark SPLIT/2" -> SqlNodes.function("REGEXP_SPLIT", position, operands);
            case "spark REGEXP_EXTRACT/2" ->
                function((SqlCall) Macros.sql(call, "REGEXP_EXTRACT(?, ?, 1)", operands.get(0), operands.get(1)));
            case "spark REGEXP_EXTRACT/3" -> Macros.sql(call, "COALESCE(?, LEFT(?, 0))", call, operands.getFirst());
            case "spark ARRAY_CONTAINS/2", "trino CONTAINS/2" ->
                Macros.sql(call, "? = ANY(?)", operands.get(1), operands.get(0));
            case "spark DATEDIFF/3", "trino DATE_DIFF/3" -> SqlNodes.function("TIMESTAMPDIFF", position, operands);
            case "spark DATE_ADD/2", "spark DATE_SUB/2", "spark ADD_MONTHS/2" ->
                Macros.sql(call, "CAST(? AS DATE)", call);
            case "spark DIV/2" -> call;
            default -> sameFunctions.matcher(name).matches() ? call : refuse(call, name);
        };
    }

    private static SqlNode refuse(SqlCall call, String construct) {
        throw SqlErrors.refusal(
                call.getParserPosition(), "it uses " + construct + ", which may mean something else here");
    }
}
