package org.apache.nifi.processors.iceberg.sql.operator.sort;

import java.math.BigDecimal;
import java.util.Objects;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexNode;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RunExpressions;
import org.jspecify.annotations.Nullable;

/** The positions that OFFSET and LIMIT leave: {@code from} up to {@code to}. */
record RowRange(long from, long to) {
    private static final BigDecimal MOST = BigDecimal.valueOf(Long.MAX_VALUE);

    static RowRange of(Sort sort, RunExpressions expressions) {
        long offset = count("OFFSET", sort.offset, 0, expressions);
        long limit = count("LIMIT", sort.fetch, Long.MAX_VALUE, expressions);
        return new RowRange(offset, offset + Math.min(limit, Long.MAX_VALUE - offset));
    }

    private static long count(String clause, @Nullable RexNode expression, long absent, RunExpressions expressions) {
        if (expression == null) {
            return absent;
        }
        Object value = expressions.constant(expression).get(0);
        BigDecimal count = value instanceof Number ? new BigDecimal(value.toString()) : null;
        if (count == null || count.signum() < 0 || count.stripTrailingZeros().scale() > 0) {
            throw IcebergReadException.configuration(clause + " must be a whole number that is not negative, but is "
                    + Objects.requireNonNullElse(value, "NULL"));
        }
        return count.min(MOST).longValue();
    }

    boolean isEmpty() {
        return from == to;
    }

    boolean isEverything() {
        return from == 0 && to == Long.MAX_VALUE;
    }
}
