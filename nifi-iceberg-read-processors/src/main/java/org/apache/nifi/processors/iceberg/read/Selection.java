package org.apache.nifi.processors.iceberg.read;

import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** Some rows of a run, or values of a page: the first {@code size} of {@code rows}, or all of them if there is no array. */
final class Selection {
    private final int @Nullable [] rows;
    private final int size;

    Selection(int @Nullable [] rows, int size) {
        this.rows = rows;
        this.size = size;
    }

    int @Nullable [] rows() {
        return rows;
    }

    int size() {
        return size;
    }

    int row(int index) {
        return rows == null ? index : rows[index];
    }

    Vector of(Vector all) {
        return rows == null ? all : all.take(rows, size);
    }

    int[] of(int[] all) {
        if (rows == null) {
            return all;
        }
        int[] taken = new int[size];
        for (int index = 0; index < size; index++) {
            taken[index] = all[rows[index]];
        }
        return taken;
    }

    boolean[] of(boolean[] all) {
        if (rows == null) {
            return all;
        }
        boolean[] taken = new boolean[size];
        for (int index = 0; index < size; index++) {
            taken[index] = all[rows[index]];
        }
        return taken;
    }

    /** The first {@code count} of the given members of this selection. */
    Selection narrow(int[] kept, int count) {
        Selection members = new Selection(kept, count);
        return rows == null ? members : new Selection(members.of(rows), count);
    }
}
