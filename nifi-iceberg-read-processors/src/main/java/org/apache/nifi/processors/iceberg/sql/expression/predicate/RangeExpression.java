package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.apache.nifi.processors.iceberg.sql.expression.ExactNumbers;
import org.apache.nifi.processors.iceberg.sql.expression.Expression;
import org.apache.nifi.processors.iceberg.sql.expression.Ordering;
import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.jspecify.annotations.Nullable;

/** Whether a value lies in one of some spans, which ascend: a comparison with a constant, a BETWEEN or an IN list. */
public final class RangeExpression extends ComparisonExpression {
    private final Expression operand;
    private final List<ValueInterval> spans;

    RangeExpression(Expression operand, List<ValueInterval> spans) {
        super(List.of(operand), testOf(operand.type, spans));
        this.operand = operand;
        this.spans = spans;
    }

    /** The terms of an OR, with all equalities of one operand made into one search. */
    static List<Expression> mergeAlternatives(List<Expression> terms) {
        List<Expression> merged = new ArrayList<>();
        Map<Expression, List<ValueInterval>> points = new LinkedHashMap<>();
        for (Expression term : terms) {
            if (term instanceof RangeExpression within
                    && within.spans.stream().allMatch(span -> span.point() != null)) {
                points.computeIfAbsent(within.operand, operand -> new ArrayList<>())
                        .addAll(within.spans);
            } else {
                merged.add(term);
            }
        }
        Comparator<ValueInterval> ascending = Comparator.comparing(
                span -> Objects.requireNonNull(span.point()).value(),
                (left, right) -> Ordering.between(left, right).applyAsInt(0, 0));
        points.forEach((operand, spans) -> merged.add(
                new RangeExpression(operand, spans.stream().sorted(ascending).toList())));
        return merged;
    }

    /** The terms of an AND, with a lower and an upper bound of one operand made into one span. */
    static List<Expression> mergeBounds(List<Expression> terms) {
        List<Expression> merged = new ArrayList<>();
        for (Expression term : terms) {
            RangeExpression both = !merged.isEmpty()
                            && merged.getLast() instanceof RangeExpression first
                            && term instanceof RangeExpression second
                    ? first.and(second)
                    : null;
            if (both == null) {
                merged.add(term);
            } else {
                merged.set(merged.size() - 1, both);
            }
        }
        return merged;
    }

    private @Nullable RangeExpression and(RangeExpression other) {
        ValueInterval from = spans.getFirst();
        ValueInterval to = other.spans.getFirst();
        return operand.equals(other.operand) && from.upper() == null && to.lower() == null
                ? new RangeExpression(
                        operand,
                        List.of(new ValueInterval(from.lower(), from.includesLower(), to.upper(), to.includesUpper())))
                : null;
    }

    private static Test testOf(Type type, List<ValueInterval> spans) {
        return switch (Vector.constant(type, null, 1)) {
            case LongVector ignored -> onExact(spans, ExactNumbers.scale(type));
            case DoubleVector ignored -> onDoubles(spans);
            case BytesVector ignored -> new BytesPredicate(onBytes(spans));
            default -> (operands, among, wanted) -> onAny(spans, operands.getFirst(), among, wanted);
        };
    }

    private static Test onExact(List<ValueInterval> spans, int scale) {
        LongRanges ranges =
                LongRanges.of(spans, end -> ExactNumbers.read(end.value(), 0).movePointRight(scale));
        return (operands, among, wanted) -> operands.getFirst() instanceof LongVector longs
                ? ranges.select(longs.values(), among, wanted)
                : onAny(spans, operands.getFirst(), among, wanted);
    }

    private static Test onDoubles(List<ValueInterval> spans) {
        LongRanges ranges =
                LongRanges.of(spans, end -> BigDecimal.valueOf(Ordering.key(((DoubleVector) end.value()).values()[0])));
        return (operands, among, wanted) -> {
            DoubleVector vector = (DoubleVector) operands.getFirst();
            double[] values = vector.values();
            int[] rows = among.rows();
            long[] keys = new long[vector.size()];
            for (int i = 0; i < among.count(); i++) {
                keys[rows[i]] = Ordering.key(values[rows[i]]);
            }
            return ranges.select(keys, among, wanted);
        };
    }

    private static BytesPredicate.Matcher onBytes(List<ValueInterval> spans) {
        Constant point = spans.size() == 1 ? spans.getFirst().point() : null;
        if (point != null) {
            byte[] bytes = ((BytesVector) point.value()).copy(0);
            return (data, start, end) -> Arrays.equals(data, start, end, bytes, 0, bytes.length);
        }
        return (data, start, end) -> ValueInterval.search(spans, bound -> {
            BytesVector bytes = (BytesVector) bound.value();
            return Arrays.compareUnsigned(data, start, end, bytes.data(), bytes.start(0), bytes.end(0));
        });
    }

    private static SelectionVector onAny(
            List<ValueInterval> spans, Vector vector, SelectionVector among, boolean wanted) {
        Map<Constant, IntBinaryOperator> orders = new IdentityHashMap<>();
        Function<Constant, IntBinaryOperator> orderTo = bound -> Ordering.between(vector, bound.value());
        return among.where(row -> ValueInterval.search(
                        spans, bound -> orders.computeIfAbsent(bound, orderTo).applyAsInt(row, 0))
                == wanted);
    }
}
