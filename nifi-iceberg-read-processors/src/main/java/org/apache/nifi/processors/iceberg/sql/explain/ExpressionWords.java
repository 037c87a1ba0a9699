package org.apache.nifi.processors.iceberg.sql.explain;

import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.util.NlsString;
import org.apache.commons.lang3.StringUtils;

/** An expression of a plan as SQL, with the names of its columns. */
final class ExpressionWords {
    private ExpressionWords() {}

    static String of(RexNode expression, List<String> columns) {
        return switch (expression) {
            case RexInputRef column -> columns.get(column.getIndex());
            case RexLiteral literal when literal.getValue() instanceof NlsString text -> "'" + text.getValue() + "'";
            case RexLiteral literal ->
                StringUtils.removeEnd(
                        literal.toString(),
                        ":" + literal.getType().getFullTypeString().replace(" NOT NULL", ""));
            case RexDynamicParam parameter -> "?";
            case RexFieldAccess access ->
                of(access.getReferenceExpr(), columns) + "." + access.getField().getName();
            case RexCall call -> ofCall(call, columns);
            default -> "the outer row";
        };
    }

    private static String ofCall(RexCall call, List<String> columns) {
        String name = call.getOperator().getName();
        boolean infix = isInfix(call);
        List<String> operands = call.getOperands().stream()
                .map(operand -> infix && isInfix(operand) ? "(" + of(operand, columns) + ")" : of(operand, columns))
                .toList();
        if (infix) {
            return String.join(" " + name + " ", operands);
        }
        if (call.getOperator().getSyntax() == SqlSyntax.POSTFIX) {
            return operands.getFirst() + " " + name;
        }
        return StringUtils.stripStart(name, "$") + "(" + String.join(", ", operands)
                + (call.isA(SqlKind.CAST) ? " AS " + call.getType() : "") + ")";
    }

    private static boolean isInfix(RexNode node) {
        return node instanceof RexCall call
                && call.getOperands().size() > 1
                && (call.getOperator().getSyntax() == SqlSyntax.BINARY
                        || call.getOperator().getName().matches("\\W+|LIKE"));
    }
}
