package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

/** What is made of a sum and a count. */
enum SumResult {
    SUM,
    /** Zero, and not NULL, for no rows. */
    SUM_OR_ZERO,
    AVG;

    boolean isNull(long count) {
        return count == 0 && this != SUM_OR_ZERO;
    }

    long divisor(long count) {
        return this == AVG ? count : 1;
    }

    String function() {
        return this == AVG ? "AVG" : "SUM";
    }
}
