package org.apache.nifi.processors.iceberg.sql.syntax;

import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlInternalOperator;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** What the grammar has beyond Calcite's operators. The analyser writes each of them out. */
public final class SyntaxOperators {
    public static final SqlBinaryOperator AT_TIME_ZONE = infix("AT TIME ZONE", 70);
    public static final SqlBinaryOperator JSON_ARROW = infix("->", 62);
    public static final SqlBinaryOperator JSON_TEXT_ARROW = infix("->>", 62);
    public static final SqlBinaryOperator DIV = infix("DIV", 60);
    /** Calcite's binds as a product does, and other engines' as a sum or less. They differ on {@code 'a' || 1 + 2}, which is refused. */
    public static final SqlBinaryOperator CONCAT =
            new SqlBinaryOperator("||", SqlKind.OTHER, 40, true, null, null, null) {
                @Override
                public SqlCall createCall(
                        @Nullable SqlLiteral qualifier,
                        SqlParserPos position,
                        @Nullable SqlNode @Nullable ... operands) {
                    return SqlStdOperatorTable.CONCAT.createCall(qualifier, position, operands);
                }
            };

    public static final SqlBinaryOperator BITWISE_AND = infix("&", 36);
    public static final SqlOperator DISTINCT_ON = special("DISTINCT ON");

    /** The two ends in {@code list[from:to]}. */
    public static final SqlOperator SLICE = special("SLICE");

    /** The patterns of LIKE ANY and LIKE ALL. */
    public static final SqlOperator ANY_PATTERN = special("ANY");

    public static final SqlOperator ALL_PATTERNS = special("ALL");

    /** An interval's months, days and time, of which it has at least two. */
    public static final SqlOperator INTERVAL_PARTS = special("INTERVAL");

    private SyntaxOperators() {}

    private static SqlBinaryOperator infix(String name, int precedence) {
        return new SqlBinaryOperator(name, SqlKind.OTHER, precedence, true, null, null, null);
    }

    /** It prints as a function, since the meaning of a filter is compared as text. */
    private static SqlOperator special(String name) {
        return new SqlInternalOperator(name, SqlKind.OTHER) {
            @Override
            public SqlSyntax getSyntax() {
                return SqlSyntax.FUNCTION;
            }
        };
    }
}
