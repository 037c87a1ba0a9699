package org.apache.nifi.processors.iceberg.flow.output;

import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Not;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes an Iceberg expression as a person would read it. */
final class ExpressionText {
    private ExpressionText() {}

    /** Empty for the expression that skips nothing. */
    static String of(Expression expression, Schema schema) {
        return expression.op() == Expression.Operation.TRUE ? "" : write(expression, schema);
    }

    private static String write(Expression expression, Schema schema) {
        return switch (expression) {
            case And and -> conjunct(and.left(), schema) + " AND " + conjunct(and.right(), schema);
            case Or or -> write(or.left(), schema) + " OR " + write(or.right(), schema);
            case Not not -> "NOT (" + write(not.child(), schema) + ")";
            case UnboundPredicate<?> predicate -> predicate(predicate, schema);
            default -> expression.toString().toUpperCase(Locale.ROOT);
        };
    }

    private static String conjunct(Expression expression, Schema schema) {
        return expression instanceof Or ? "(" + write(expression, schema) + ")" : write(expression, schema);
    }

    private static String predicate(UnboundPredicate<?> predicate, Schema schema) {
        String column = predicate.ref().name();
        Types.NestedField field = schema.findField(column);
        List<String> values = predicate.literals() == null
                ? List.of()
                : predicate.literals().stream()
                        .map(literal -> value(literal, field))
                        .toList();
        String list = String.join(", ", values);
        return column + " "
                + switch (predicate.op()) {
                    case IS_NULL -> "IS NULL";
                    case NOT_NULL -> "IS NOT NULL";
                    case IS_NAN -> "IS NAN";
                    case NOT_NAN -> "IS NOT NAN";
                    case LT -> "< " + list;
                    case LT_EQ -> "<= " + list;
                    case GT -> "> " + list;
                    case GT_EQ -> ">= " + list;
                    case EQ -> "= " + list;
                    case NOT_EQ -> "<> " + list;
                    case IN -> "IN (" + list + ")";
                    case NOT_IN -> "NOT IN (" + list + ")";
                    default -> predicate.op().name().replace('_', ' ') + " " + list;
                };
    }

    private static String value(Literal<?> literal, Types.@Nullable NestedField field) {
        Literal<Object> typed = field == null ? null : literal.to(field.type());
        if (field == null || typed == null) {
            return literal.toString();
        }
        return switch (field.type().typeId()) {
            case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL -> literal.toString();
            default ->
                "'"
                        + Transforms.identity()
                                .toHumanString(field.type(), typed.value())
                                .replace("'", "''") + "'";
        };
    }
}
