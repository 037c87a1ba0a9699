package org.apache.nifi.processors.iceberg.sql.function;

import static org.apache.nifi.processors.iceberg.sql.function.definition.Macro.macro;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.nifi.processors.iceberg.sql.function.definition.MacroCall;
import org.apache.nifi.processors.iceberg.sql.function.definition.NamedFunction;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** The aggregates that are made of others. */
final class AggregateMacros {
    private AggregateMacros() {}

    static List<NamedFunction> all() {
        return List.of(
                macro("COUNT_IF(condition)", "COUNTIF(:condition)", "The rows for which it is true."),
                macro(
                        "APPROX_COUNT_DISTINCT APPROX_DISTINCT(x)",
                        "COUNT(DISTINCT :x)",
                        "The exact number of distinct values."),
                macro(
                        "APPROX_COUNT_DISTINCT APPROX_DISTINCT(x, error)",
                        "COUNT(DISTINCT :x)",
                        "The same, whatever error is allowed."),
                macro("MEAN(x)", "AVG(:x)", "As `AVG`."),
                macro("GEOMEAN GEOMETRIC_MEAN(x)", "EXP(AVG(LN(:x)))", "The geometric mean."),
                macro("ARBITRARY(x)", "ANY_VALUE(:x)", "As `ANY_VALUE`."),
                macro("BOOLAND_AGG(x)", "BOOL_AND(:x)", "As `BOOL_AND`."),
                macro("BOOLOR_AGG(x)", "BOOL_OR(:x)", "As `BOOL_OR`."),
                macro("STD(x)", "STDDEV_SAMP(:x)", "As `STDDEV_SAMP`."),
                macro(
                        "FIRST(x [, ignore_nulls])",
                        call -> edge(call, "FIRST"),
                        "The value in the first row, in its own `ORDER BY` or else in the order of the input. With `OVER` it is `FIRST_VALUE`."),
                macro("LAST(x [, ignore_nulls])", call -> edge(call, "LAST"), "The value in the last row, likewise."),
                macro("FIRST_VALUE(x, ignore_nulls)", call -> edge(call, "FIRST"), null),
                macro("LAST_VALUE(x, ignore_nulls)", call -> edge(call, "LAST"), null),
                macro("LIST(x)", "ARRAY_AGG(:x)", "As `ARRAY_AGG`."),
                macro(
                        "COLLECT_LIST(x)",
                        "$OR_EMPTY(FILTER(ARRAY_AGG(:x), _x -> _x IS NOT NULL))",
                        "A list of the values that are not NULL, which is empty if there is none."),
                macro("COLLECT_SET ARRAY_UNIQUE_AGG(x)", "COLLECT_LIST(DISTINCT :x)", "The same without repeats."),
                macro(
                        "MAP_AGG(key, value)",
                        "MAP_FROM_ENTRIES(FILTER(ARRAY_AGG(ROW(:key, :value)), _entry -> _entry[1] IS NOT NULL))",
                        "A map. A key that repeats is an error."),
                macro(
                        "JSON_AGG JSONB_AGG JSON_GROUP_ARRAY(x)",
                        "TO_JSON(ARRAY_AGG(:x))",
                        "The values as a JSON array."),
                macro("MEDIAN(x)", "PERCENTILE(:x, 0.5)", "The middle value, or the mean of the two in the middle."),
                macro(
                        "PERCENTILE QUANTILE_CONT(x, fraction)",
                        call -> percentile(call, "PERCENTILE_CONT"),
                        "As `PERCENTILE_CONT`. A list of fractions gives a list."),
                macro(
                        "QUANTILE_DISC QUANTILE APPROX_PERCENTILE PERCENTILE_APPROX APPROX_QUANTILE(x, fraction)",
                        call -> percentile(call, "PERCENTILE_DISC"),
                        "As `PERCENTILE_DISC`, so exact. Spark's accuracy is taken, and changes nothing."),
                macro(
                        "APPROX_PERCENTILE PERCENTILE_APPROX(x, fraction, accuracy)",
                        AggregateMacros::withAccuracy,
                        null),
                macro(
                        "CORR(y, x)",
                        "REGR_SXY(:y, :x) / NULLIF(SQRT(REGR_SXX(CAST(:y AS DOUBLE), CAST(:x AS DOUBLE))) * SQRT(REGR_SYY(CAST(:y AS DOUBLE), CAST(:x AS DOUBLE))), 0)",
                        "Pearson's coefficient, or NULL if either side never varies."),
                macro(
                        "REGR_SXY(y, x)",
                        "COVAR_POP(CAST(:y AS DOUBLE), CAST(:x AS DOUBLE)) * REGR_COUNT(:y, :x)",
                        "The sum of the products of deviations."),
                macro(
                        "REGR_AVGX(y, x)",
                        "AVG(CASE WHEN :y IS NOT NULL THEN CAST(:x AS DOUBLE) END)",
                        "The mean of `x` in the rows that have both."),
                macro("REGR_AVGY(y, x)", "REGR_AVGX(:x, :y)", "The mean of `y`, likewise."),
                macro(
                        "REGR_SLOPE(y, x)",
                        "REGR_SXY(:y, :x) / NULLIF(REGR_SXX(CAST(:y AS DOUBLE), CAST(:x AS DOUBLE)), 0)",
                        "The slope of the line of least squares."),
                macro(
                        "REGR_INTERCEPT(y, x)",
                        "REGR_AVGY(:y, :x) - REGR_SLOPE(:y, :x) * REGR_AVGX(:y, :x)",
                        "Its value at 0."),
                macro(
                        "REGR_R2(y, x)",
                        "CASE WHEN REGR_SLOPE(:y, :x) IS NOT NULL THEN COALESCE(POWER(CORR(:y, :x), 2), 1) END",
                        "Its coefficient of determination."));
    }

    private static @Nullable SqlNode edge(MacroCall call, String name) {
        int count = call.operands().size();
        if (count == 0
                || count > 2
                || (count == 2
                        && !(call.operand(1) instanceof SqlLiteral flag && flag.getValue() instanceof Boolean))) {
            throw call.refusal(name + " takes a value, and perhaps TRUE to ignore NULLs");
        }
        boolean ignoresNulls = count == 2 && ((SqlLiteral) call.operand(1)).booleanValue();
        return call.sql(
                (call.isWindowed() ? name + "_VALUE" : "$" + name) + (ignoresNulls ? "(?) IGNORE NULLS" : "(?)"),
                call.operand(0));
    }

    /** Trino has a weight where Spark has the fraction, and the fraction where Spark has the accuracy. */
    private static SqlNode withAccuracy(MacroCall call) {
        BigDecimal accuracy = SqlNodes.numberOf(call.operand(2));
        if (accuracy == null || accuracy.compareTo(BigDecimal.ONE) <= 0) {
            throw call.refusal("APPROX_PERCENTILE takes no weights");
        }
        return percentile(call, "PERCENTILE_DISC");
    }

    private static SqlNode percentile(MacroCall call, String name) {
        String template = call.isWindowed() ? "$" + name + "(?, ?)" : name + "(?) WITHIN GROUP (ORDER BY ?)";
        UnaryOperator<SqlNode> at = fraction -> call.sql(template, fraction, call.operand(0));
        return call.operand(1) instanceof SqlCall list && list.getOperator().isName("ARRAY", false)
                ? SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(
                        call.position(), list.getOperandList().stream().map(at).toList())
                : at.apply(call.operand(1));
    }
}
