package org.apache.nifi.processors.iceberg.sql.expression;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.DoubleVector;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** The values between two constants. An end that is null is unbounded. */
record Span(
        @Nullable Constant lower,
        boolean includesLower,
        @Nullable Constant upper,
        boolean includesUpper) {
    /** Whether the operand lies in one of the spans, which ascend and do not overlap. */
    static Node contains(List<Span> spans, Node operand) {
        Vector kind = Constant.of(operand.sqlType, null).value();
        Tested.Test test =
                switch (kind) {
                    case LongVector exact -> onExact(spans, ExactNumbers.scale(exact.type()));
                    case DoubleVector ignored -> onDoubles(spans);
                    case BytesVector ignored -> new BytesTest(onBytes(spans));
                    default -> (operands, among, wanted) -> onAny(spans, operands.getFirst(), among, wanted);
                };
        return Tested.of(List.of(operand), test);
    }

    private static Tested.Test onExact(List<Span> spans, int scale) {
        LongRanges ranges =
                LongRanges.of(spans, end -> ExactNumbers.read(end.value(), 0).movePointRight(scale));
        return (operands, among, wanted) -> operands.getFirst() instanceof LongVector longs
                ? ranges.select(longs.values(), among, wanted)
                : onAny(spans, operands.getFirst(), among, wanted);
    }

    private static Tested.Test onDoubles(List<Span> spans) {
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

    private static BytesTest.Matcher onBytes(List<Span> spans) {
        return (data, start, end) -> search(spans, bound -> {
            BytesVector bytes = (BytesVector) bound.value();
            return Arrays.compareUnsigned(data, start, end, bytes.data(), bytes.start(0), bytes.end(0));
        });
    }

    private static Selection onAny(List<Span> spans, Vector vector, Selection among, boolean wanted) {
        return among.where(row ->
                search(spans, bound -> Ordering.between(vector, bound.value()).applyAsInt(row, 0)) == wanted);
    }

    private static boolean search(List<Span> spans, ToIntFunction<Constant> valueAgainst) {
        int low = 0;
        int high = spans.size() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int side = spans.get(middle).side(valueAgainst);
            if (side == 0) {
                return true;
            }
            if (side < 0) {
                high = middle - 1;
            } else {
                low = middle + 1;
            }
        }
        return false;
    }

    /** Negative for a value below this span, and positive for one above. */
    private int side(ToIntFunction<Constant> valueAgainst) {
        int fromLower = lower == null ? 1 : valueAgainst.applyAsInt(lower);
        if (fromLower < 0 || (fromLower == 0 && !includesLower)) {
            return -1;
        }
        if (upper == null) {
            return 0;
        }
        int fromUpper = upper.equals(lower) ? fromLower : valueAgainst.applyAsInt(upper);
        return fromUpper > 0 || (fromUpper == 0 && !includesUpper) ? 1 : 0;
    }
}
