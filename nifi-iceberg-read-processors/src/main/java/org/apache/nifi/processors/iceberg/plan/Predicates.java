package org.apache.nifi.processors.iceberg.plan;

import java.util.function.Function;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionVisitors;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types;

/** Weakens a condition until Iceberg's evaluators can test it on metadata without losing a row. */
final class Predicates {
    private Predicates() {}

    /** The condition for bounds and counts, whether of a file's columns or of a manifest's partitions. */
    static Expression forStatistics(Expression condition, Types.StructType type) {
        return replaceLeaves(condition, leaf -> {
            Expression bound = leaf.bind(type, true);
            if (!(bound instanceof BoundPredicate<?> predicate)) {
                return bound;
            }
            if (leaf.op() == Expression.Operation.IS_NULL) {
                // ORC does not count a field as NULL where its struct is.
                return type.field(predicate.ref().fieldId()) == null ? Expressions.alwaysTrue() : leaf;
            }
            return switch (predicate.ref().type().typeId()) {
                // Writers disagree on the order of their bounds.
                case UUID -> leaf.op() == Expression.Operation.NOT_NULL ? leaf : Expressions.alwaysTrue();
                // NaN is the greatest value, but is not in the bounds.
                case FLOAT, DOUBLE ->
                    leaf.op() == Expression.Operation.GT || leaf.op() == Expression.Operation.GT_EQ
                            ? Expressions.or(leaf, Expressions.isNaN(leaf.ref().name()))
                            : leaf;
                default -> leaf;
            };
        });
    }

    /** The condition on a spec's partition values. Columns are matched by id, so their names may have changed. */
    static Expression forPartitions(Expression condition, Types.StructType type, PartitionSpec spec) {
        Expression projected = replaceLeaves(condition, leaf -> {
            Expression bound = leaf.bind(type, true);
            if (!(bound instanceof BoundPredicate<?> predicate)) {
                return bound;
            }
            return spec.getFieldsBySourceId(predicate.ref().fieldId()).stream()
                    .map(field -> project(field, predicate))
                    .reduce(Expressions.alwaysTrue(), Expressions::and);
        });
        return forStatistics(projected, spec.partitionType());
    }

    @SuppressWarnings("unchecked")
    private static <T> Expression project(PartitionField field, BoundPredicate<T> predicate) {
        // Iceberg measures a prefix in UTF-16 units against a width in code points.
        boolean prefix = predicate.op() == Expression.Operation.STARTS_WITH
                || predicate.op() == Expression.Operation.NOT_STARTS_WITH;
        if (prefix
                && predicate
                        .asLiteralPredicate()
                        .literal()
                        .value()
                        .toString()
                        .codePoints()
                        .anyMatch(Character::isSupplementaryCodePoint)) {
            return Expressions.alwaysTrue();
        }
        Expression projected = ((Transform<T, ?>) field.transform()).project(field.name(), predicate);
        return projected == null ? Expressions.alwaysTrue() : projected;
    }

    /** Leaves out what another schema cannot bind to the very same column. */
    static Expression sharedWith(Expression condition, Schema schema, Schema other) {
        return replaceLeaves(condition, leaf -> {
            Types.NestedField field = schema.findField(leaf.ref().name());
            Types.NestedField namesake = other.findField(leaf.ref().name());
            boolean same = field != null
                    && namesake != null
                    && field.fieldId() == namesake.fieldId()
                    && field.type().equals(namesake.type());
            return same ? leaf : Expressions.alwaysTrue();
        });
    }

    private static Expression replaceLeaves(
            Expression condition, Function<UnboundPredicate<?>, Expression> replacement) {
        return ExpressionVisitors.visit(
                Expressions.rewriteNot(condition), new ExpressionVisitors.ExpressionVisitor<Expression>() {
                    @Override
                    public Expression alwaysTrue() {
                        return Expressions.alwaysTrue();
                    }

                    @Override
                    public Expression alwaysFalse() {
                        return Expressions.alwaysFalse();
                    }

                    @Override
                    public Expression and(Expression left, Expression right) {
                        return Expressions.and(left, right);
                    }

                    @Override
                    public Expression or(Expression left, Expression right) {
                        return Expressions.or(left, right);
                    }

                    @Override
                    public <T> Expression predicate(UnboundPredicate<T> leaf) {
                        return replacement.apply(leaf);
                    }
                });
    }
}
