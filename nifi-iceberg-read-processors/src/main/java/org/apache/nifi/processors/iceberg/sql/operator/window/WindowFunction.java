package org.apache.nifi.processors.iceberg.sql.operator.window;

import java.util.Arrays;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/** One call with OVER. */
@FunctionalInterface
interface WindowFunction {
    Column over(WindowRows rows, Frames frames);

    /** The results for some rows. It is asked for their pages in order. */
    @FunctionalInterface
    interface Column {
        Page page(int from, int to);
    }

    /** @param rows the value that each position has, if they do not have one each */
    record Page(Vector values, int @Nullable [] rows) {
        Page(Vector values) {
            this(values, null);
        }

        long bytesAt(int position) {
            return RowSizes.of(values, rows == null ? position : rows[position]);
        }

        Vector slice(int from, int to) {
            if (rows == null && to - from == values.size()) {
                return values;
            }
            return values.take(rows == null ? Vectors.range(from, to) : Arrays.copyOfRange(rows, from, to), to - from);
        }
    }
}
