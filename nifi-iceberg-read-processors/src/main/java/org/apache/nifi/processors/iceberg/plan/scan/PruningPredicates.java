package org.apache.nifi.processors.iceberg.plan.scan;

import java.util.LongSummaryStatistics;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionVisitors;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.filter.ValueRange;

/** Weakens a condition until Iceberg's evaluators can test it on metadata without losing a row. */
final class PruningPredicates {
    private PruningPredicates() {}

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

    /** The condition for a catalog that plans the scan, and takes the bounds of timestamps as they stand. */
    static Expression forServer(Expression condition, Types.StructType type) {
        return replaceLeaves(forStatistics(condition, type), leaf -> {
            if (!(leaf.bind(type, true) instanceof BoundPredicate<?> predicate)
                    || predicate.isUnaryPredicate()
                    || predicate.ref().type().typeId() != Type.TypeID.TIMESTAMP) {
                return leaf;
            }
            LongSummaryStatistics values = (predicate.isSetPredicate()
                            ? predicate.asSetPredicate().literalSet().stream()
                            : Stream.of(predicate.asLiteralPredicate().literal().value()))
                    .mapToLong(Long.class::cast)
                    .summaryStatistics();
            String name = leaf.ref().name();
            Expression from = Expressions.greaterThanOrEqual(
                    name, Math.min(values.getMin(), Math.floorDiv(values.getMin(), 1000) * 1000));
            Expression inMilliseconds = Expressions.lessThan(name, ValueRange.MILLIS_OF_YEAR_10000);
            return switch (leaf.op()) {
                case GT, GT_EQ -> Expressions.or(from, inMilliseconds);
                case EQ, IN ->
                    Expressions.or(
                            Expressions.and(from, Expressions.lessThanOrEqual(name, values.getMax())), inMilliseconds);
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
        Type.TypeID source = predicate.ref().type().typeId();
        // Iceberg projects a set as bare longs, which it then takes for microseconds.
        if (source == Type.TypeID.TIMESTAMP_NANO
                && predicate.isSetPredicate()
                && field.transform().isIdentity()) {
            return Expressions.predicate(
                    predicate.op(),
                    field.name(),
                    predicate.asSetPredicate().literalSet().stream()
                            .map(value -> Expressions.nanos((Long) value))
                            .toList());
        }
        Expression projected = ((Transform<T, ?>) field.transform()).project(field.name(), predicate);
        if (projected == null) {
            return Expressions.alwaysTrue();
        }
        boolean integer = source == Type.TypeID.INTEGER || source == Type.TypeID.LONG;
        return integer && field.transform().toString().startsWith("truncate")
                ? withWrapping(projected, field, predicate)
                : projected;
    }

    /** Truncating the least integers wraps around to a large one, in partition values and in projected literals alike. */
    private static Expression withWrapping(Expression projected, PartitionField field, BoundPredicate<?> predicate) {
        int width = Integer.parseInt(field.transform().toString().replaceAll("\\D", ""));
        boolean isLong = predicate.ref().type().typeId() == Type.TypeID.LONG;
        long least = isLong ? Long.MIN_VALUE : Integer.MIN_VALUE;
        if (predicate.isLiteralPredicate()
                && ((Number) predicate.asLiteralPredicate().literal().value()).longValue() < least + width) {
            return Expressions.alwaysTrue();
        }
        // A long column may have been an int column.
        Expression kept = orWrapped(projected, field, Integer.MIN_VALUE - Math.floorMod(Integer.MIN_VALUE, width));
        return isLong ? orWrapped(kept, field, Long.MIN_VALUE - Math.floorMod(Long.MIN_VALUE, width)) : kept;
    }

    private static Expression orWrapped(Expression projected, PartitionField field, long leastTruncated) {
        return leastTruncated < 0
                ? projected
                : Expressions.or(projected, Expressions.equal(field.name(), leastTruncated));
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
