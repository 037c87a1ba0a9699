package org.apache.nifi.processors.iceberg.sql.expression.predicate;

import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.apache.nifi.processors.iceberg.sql.expression.Constant;
import org.jspecify.annotations.Nullable;

/** The values between two constants. An end that is null is unbounded. */
record ValueInterval(
        @Nullable Constant lower,
        boolean includesLower,
        @Nullable Constant upper,
        boolean includesUpper) {
    /** Whether a value, known by how it compares with constants, lies in one of the ascending spans. */
    static boolean search(List<ValueInterval> spans, ToIntFunction<Constant> valueAgainst) {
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

    /** Its only value, if it was made of one constant. */
    @Nullable
    Constant point() {
        return Objects.equals(lower, upper) && includesLower && includesUpper ? lower : null;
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
