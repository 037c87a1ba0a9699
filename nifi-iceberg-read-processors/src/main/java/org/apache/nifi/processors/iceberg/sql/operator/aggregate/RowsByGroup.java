package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import org.apache.nifi.processors.iceberg.sql.expression.SelectionVector;

/** The rows of a batch with few groups, a group after the other, so that a sum can stay in a register. */
public final class RowsByGroup {
    private static final int LEAST_ROWS_PER_GROUP = 32;
    private static final int LEAST_FUNCTIONS = 3;

    final int[] groups;
    final int[] rows;

    /** Where each group's rows begin, and then where the last's end. */
    final int[] offsets;

    /** @param groups of each row */
    RowsByGroup(int[] groups, int groupCount) {
        this.groups = groups;
        offsets = new int[groupCount + 1];
        if (groupCount == 1) {
            rows = SelectionVector.all(groups.length).rows();
            offsets[1] = groups.length;
            return;
        }
        for (int group : groups) {
            offsets[group + 1]++;
        }
        for (int group = 0; group < groupCount; group++) {
            offsets[group + 1] += offsets[group];
        }
        rows = new int[groups.length];
        int[] free = offsets.clone();
        for (int row = 0; row < groups.length; row++) {
            rows[free[groups[row]]++] = row;
        }
    }

    /** Ordering the rows costs about as much as two functions do. */
    static boolean isWorthIt(int rows, int groupCount, int functions) {
        return rows / LEAST_ROWS_PER_GROUP >= groupCount && (groupCount == 1 || functions >= LEAST_FUNCTIONS);
    }

    int groupCount() {
        return offsets.length - 1;
    }
}
