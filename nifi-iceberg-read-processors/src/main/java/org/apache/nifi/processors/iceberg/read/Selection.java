package org.apache.nifi.processors.iceberg.read;

import org.apache.nifi.processors.iceberg.batch.Vector;
import org.jspecify.annotations.Nullable;

/** Some rows of a run, ascending: the first {@code size} of {@code rows}, or all of them if there is no array. */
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

    /** The first {@code count} of the given members of this selection. */
    Selection narrow(int[] kept, int count) {
        if (rows == null) {
            return new Selection(kept, count);
        }
        int[] narrowed = new int[count];
        for (int index = 0; index < count; index++) {
            narrowed[index] = rows[kept[index]];
        }
        return new Selection(narrowed, count);
    }
}
