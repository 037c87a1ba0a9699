package org.apache.nifi.processors.iceberg.sql.operator.pipeline;

import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** The values of one column that can find a partner in a join, or be within the limit of a sort. NULL never can. Safe for several threads. */
public interface KeyFilter {
    /** The position in the leaf's row type. */
    int column();

    /** Two rows, the least key and the greatest. An end that is open is NULL, as both are for a floating-point column. */
    Vector bounds();

    /** The distinct keys, if there are few enough for an IN predicate. */
    @Nullable
    Vector keys();

    /** The rows, ascending, whose value may be a key. */
    int[] matches(Vector values);

    /** Like {@link #matches}, but sure to leave out every value that a scan may have left out elsewhere. */
    int[] matchesStrictly(Vector values);
}
