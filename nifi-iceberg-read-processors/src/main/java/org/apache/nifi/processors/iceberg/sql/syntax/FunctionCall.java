package org.apache.nifi.processors.iceberg.sql.syntax;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/**
 * A function's call, and the clauses such as FILTER and OVER that Calcite wraps around it.
 *
 * @param clauses the innermost first
 */
public record FunctionCall(SqlCall function, List<SqlCall> clauses) {
    public static final Set<SqlKind> CLAUSES =
            EnumSet.of(SqlKind.OVER, SqlKind.FILTER, SqlKind.WITHIN_GROUP, SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS);

    public static FunctionCall of(SqlCall outermost) {
        List<SqlCall> clauses = new ArrayList<>();
        SqlCall function = outermost;
        while (function.isA(CLAUSES) && function.operand(0) instanceof SqlCall inner) {
            clauses.addFirst(function);
            function = inner;
        }
        return new FunctionCall(function, clauses);
    }

    /** What is computed before the function runs: its arguments, and the expressions of its clauses. */
    public Stream<SqlNode> inputs() {
        return Stream.concat(
                        function.getOperandList().stream(),
                        clauses.stream()
                                .flatMap(clause ->
                                        clause.getOperandList().stream().skip(1)))
                .filter(Objects::nonNull);
    }
}
