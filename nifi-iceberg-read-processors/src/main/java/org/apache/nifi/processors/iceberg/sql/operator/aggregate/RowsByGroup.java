package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;
import org.jspecify.annotations.Nullable;

/** The rows of a batch with few groups, a group after the other, so that a sum can stay in a register. */
public final class RowsByGroup {
    private static final int LEAST_ROWS_PER_GROUP = 32;
    private static final int LEAST_FUNCTIONS = 3;

    private final int[] groups;
    private final int[] offsets;
    private int @Nullable [] rows;

    /** @param groups of each row */
    RowsByGroup(int[] groups, int groupCount) {
        this.groups = groups;
        this.offsets = new int[groupCount + 1];
    }

    int[] groups() {
        return groups;
    }

    /** They are ordered only for a function that asks. */
    int[] rows() {
        if (rows == null) {
            rows = order(groups, offsets);
        }
        return rows;
    }

    /** Where a group's rows begin. The group after the last begins where that ends. */
    int start(int group) {
        rows();
        return offsets[group];
    }

    private static int[] order(int[] groups, int[] offsets) {
        int groupCount = offsets.length - 1;
        if (groupCount == 1) {
            offsets[1] = groups.length;
            return SelectionVector.all(groups.length).rows();
        }
        for (int group : groups) {
            offsets[group + 1]++;
        }
        for (int group = 0; group < groupCount; group++) {
            offsets[group + 1] += offsets[group];
        }
        int[] rows = new int[groups.length];
        int[] free = offsets.clone();
        for (int row = 0; row < groups.length; row++) {
            rows[free[groups[row]]++] = row;
        }
        return rows;
    }

    /** Ordering the rows costs about as much as two functions do. */
    static boolean isWorthIt(int rows, int groupCount, int functions) {
        return rows / LEAST_ROWS_PER_GROUP >= groupCount && (groupCount == 1 || functions >= LEAST_FUNCTIONS);
    }

    int groupCount() {
        return offsets.length - 1;
    }
}
