package org.apache.nifi.processors.iceberg.sql.scan;

import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.KeyFilter;

/** The test of one key column in a scan, which learns how much it drops. Safe for several threads. */
final class KeyStage {
    private static final double WEIGHT_OF_LATEST = 0.25;

    private final KeyFilter filter;
    private final PathProjection column;

    /** Only a hint, so an update that is lost does no harm. */
    private volatile double shareKept;

    KeyStage(KeyFilter filter, PathProjection column) {
        this.filter = filter;
        this.column = column;
    }

    double shareKept() {
        return shareKept;
    }

    void narrow(RowFilter.Candidates rows) {
        int[] kept = filter.matches(column.flatten(rows.read(column.read())).column(0));
        shareKept = (1 - WEIGHT_OF_LATEST) * shareKept + WEIGHT_OF_LATEST * kept.length / rows.size();
        rows.keep(kept);
    }
}
