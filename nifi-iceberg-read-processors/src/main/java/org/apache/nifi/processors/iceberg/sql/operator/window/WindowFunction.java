package org.apache.nifi.processors.iceberg.sql.operator.window;

import org.apache.nifi.processors.iceberg.batch.Vector;

/** One call with OVER. */
@FunctionalInterface
interface WindowFunction {
    Column over(WindowRows rows, Frames frames);

    /** The results for some rows, which are made a batch at a time. */
    @FunctionalInterface
    interface Column {
        Vector values(int from, int to);

        /** The size of a result, where that can be large. */
        default long bytesAt(int position) {
            return 0;
        }
    }
}
