package org.apache.nifi.processors.iceberg.read.file;

import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** Some rows of a run, or values of a page: the first {@code size} of {@code rows}, or all of them if there is no array. */
public final class RowSelection {
    private final int @Nullable [] rows;
    private final int size;

    public RowSelection(int @Nullable [] rows, int size) {
        this.rows = rows;
        this.size = size;
    }

    public int @Nullable [] rows() {
        return rows;
    }

    public int size() {
        return size;
    }

    public int row(int index) {
        return rows == null ? index : rows[index];
    }

    public Vector of(Vector all) {
        return rows == null ? all : all.take(rows, size);
    }

    public int[] of(int[] all) {
        if (rows == null) {
            return all;
        }
        int[] taken = new int[size];
        for (int index = 0; index < size; index++) {
            taken[index] = all[rows[index]];
        }
        return taken;
    }

    public boolean[] of(boolean[] all) {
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
    public RowSelection narrow(int[] kept, int count) {
        RowSelection members = new RowSelection(kept, count);
        return rows == null ? members : new RowSelection(members.of(rows), count);
    }
}
