package org.apache.nifi.processors.iceberg.sql.scan;

import java.util.ArrayList;
import java.util.List;
import org.apache.nifi.processors.iceberg.filter.RowFilter;
import org.apache.nifi.processors.iceberg.sql.compile.VectorCondition;
import org.apache.nifi.processors.iceberg.work.OutOfLine;

/**
 * One test of a scan, whose columns are decoded only for the rows that the tests before it have left. It learns how much it drops.
 * Safe for several threads.
 */
final class FilterStage {
    private static final double WEIGHT_OF_LATEST = 0.25;

    private final VectorCondition test;
    private final PathProjection columns;

    /** Only a hint, so an update that is lost does no harm. */
    private volatile double shareKept;

    FilterStage(VectorCondition test, PathProjection columns) {
        this.test = test;
        this.columns = columns;
    }

    /** The stages that have dropped most go first, so none may depend on another. */
    static void narrow(List<FilterStage> stages, RowFilter.Candidates rows) {
        List<FilterStage> left = new ArrayList<>(stages);
        while (!left.isEmpty() && rows.size() > 0) {
            int next = 0;
            for (int index = 1; index < left.size(); index++) {
                next = left.get(index).shareKept < left.get(next).shareKept ? index : next;
            }
            left.remove(next).narrow(rows);
        }
    }

    private void narrow(RowFilter.Candidates rows) {
        int[] kept = OutOfLine.call(() -> test.matches(columns.flatten(rows.read(columns.read()))));
        shareKept = (1 - WEIGHT_OF_LATEST) * shareKept + WEIGHT_OF_LATEST * kept.length / rows.size();
        rows.keep(kept);
    }
}
