package org.apache.nifi.processors.iceberg.sql.analyse;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlNodes;
import org.jspecify.annotations.Nullable;

/** Refuses SQL that would run, but that means one thing in some of PostgreSQL, Spark, Trino, DuckDB and Snowflake and another in the rest. */
final class Ambiguities {
    /** A string of nothing but what Spark and Snowflake take for escapes. */
    private static final Pattern ESCAPES = Pattern.compile("(\\\\[nrt\\\\])+");

    private static final Pattern REGEX_DELIMITER = Pattern.compile("(?s)\\\\.+|\\[.+][+*]?| [+*]");

    private Ambiguities() {}

    static void check(SqlCall call) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        List<SqlNode> operands = call.getOperandList();
        switch (call) {
            case SqlOrderBy query -> query.orderList.forEach(Ambiguities::checkSortKey);
            case SqlSelect query
            when query.getOrderList() != null -> query.getOrderList().forEach(Ambiguities::checkSortKey);
            default -> {}
        }
        if (call.getKind() == SqlKind.LIKE && operands.size() == 2 && hasBackslash(operands.get(1))) {
            throw refusal(
                    operands.get(1),
                    "A backslash in a LIKE pattern escapes in some engines and not in others. Add ESCAPE '\\' for the one, or another escape character such as ESCAPE '!' for the other");
        }
        if (!name.contains("REGEXP") && call.getKind() != SqlKind.RLIKE && call.getKind() != SqlKind.LIKE) {
            operands.forEach(Ambiguities::checkEscapes);
        }
        switch (name) {
            case "SUBSTR", "SUBSTRING" ->
                refuseZero(
                        operands,
                        1,
                        "Positions start at 1, and engines disagree on 0. Write 1 for the first character");
            case "SPLIT_PART" ->
                refuseZero(operands, 2, "Parts are counted from 1, and engines disagree on 0. Write 1 for the first");
            case "SPLIT" -> {
                if (operands.size() > 1
                        && REGEX_DELIMITER
                                .matcher(SqlNodes.textOf(operands.get(1)))
                                .matches()) {
                    throw refusal(
                            operands.get(1),
                            "The delimiter of SPLIT is a regular expression in Spark, and plain text elsewhere. Write REGEXP_SPLIT for the one, or STRING_SPLIT for the other");
                }
            }
            case "REGEXP_SUBSTR" -> {
                if (operands.size() > 2) {
                    throw refusal(
                            operands.get(2),
                            "In other engines this is the position to start from. Write REGEXP_EXTRACT for a group, or SUBSTRING for a position");
                }
            }
            case "LISTAGG" -> {
                if (operands.size() == 1) {
                    throw refusal(
                            call,
                            "Engines disagree on the default separator of LISTAGG. Write it, as in LISTAGG(x, ',')");
                }
            }
            case "MAP" -> {
                if (operands.size() == 2
                        && operands.stream().allMatch(Ambiguities::isList)
                        && call.getOperator() instanceof SqlFunction) {
                    throw refusal(
                            call,
                            "MAP of two lists is keys and values in some engines, and one entry in others. Write MAP[key, value, ...]");
                }
            }
            case "TIMEZONE" -> {
                if (!operands.isEmpty() && SqlNodes.textOf(operands.getFirst()).matches("(?i)(UTC|GMT|UT)?[+-]\\d.*")) {
                    throw refusal(
                            operands.getFirst(),
                            "PostgreSQL counts this offset west of Greenwich, and others east. Write the zone's name, such as 'Europe/Berlin'");
                }
            }
            default -> {}
        }
    }

    static void check(SqlTypeNameSpec type) {
        switch (type) {
            case SqlBasicTypeNameSpec basic
            when basic.getTypeName().getSimple().equals("DECIMAL") && basic.getPrecision() < 0 ->
                throw SqlErrors.refusal(
                        type.getParserPos(),
                        "Without digits, DECIMAL and NUMERIC keep a fraction in some engines and drop it in others. Write the digits, as in DECIMAL(18, 2)");
            case SqlBasicTypeNameSpec basic
            when basic.getTypeName().getSimple().equals("FLOAT") ->
                throw SqlErrors.refusal(
                        type.getParserPos(),
                        "FLOAT has 32 bits in some engines and 64 in others. Write REAL or DOUBLE");
            default -> {}
        }
    }

    private static void checkSortKey(SqlNode key) {
        if (key instanceof SqlCall order
                && order.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
            checkSortKey(order.operand(0));
        } else if (key instanceof SqlCharStringLiteral || key instanceof SqlDynamicParam) {
            throw refusal(
                    key,
                    "This is a constant, so it would not sort the rows. Write a column's name bare or in double quotes");
        }
    }

    private static void checkEscapes(@Nullable SqlNode operand) {
        if (operand != null && ESCAPES.matcher(SqlNodes.textOf(operand)).matches()) {
            throw refusal(
                    operand,
                    "A backslash in a string escapes in Spark and Snowflake, and not in other engines. Write CHR(10) for a line break, CHR(9) for a tab, and CHR(92) for a backslash");
        }
    }

    private static void refuseZero(List<SqlNode> operands, int position, String message) {
        if (operands.size() > position
                && operands.get(position) instanceof SqlNumericLiteral number
                && number.getValueAs(BigDecimal.class).signum() == 0) {
            throw refusal(number, message);
        }
    }

    private static boolean hasBackslash(SqlNode pattern) {
        return pattern instanceof SqlCall joined
                        && (joined.getOperator().isName("||", false)
                                || joined.getOperator().isName("CONCAT", false))
                ? joined.getOperandList().stream().anyMatch(Ambiguities::hasBackslash)
                : SqlNodes.textOf(pattern).contains("\\");
    }

    private static boolean isList(SqlNode node) {
        return node instanceof SqlCall call && call.getOperator().isName("ARRAY", false);
    }

    private static CalciteContextException refusal(SqlNode node, String message) {
        return SqlErrors.refusal(node.getParserPosition(), message);
    }
}
