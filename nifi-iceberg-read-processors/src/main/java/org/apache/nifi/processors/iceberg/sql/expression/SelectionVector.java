package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** Some rows of a frame, ascending. The array may be longer than the count, and is never written again. */
public final class SelectionVector {
    private static final int[] ASCENDING =
            IntStream.range(0, 4 * Batch.PREFERRED_ROWS).toArray();

    private final int[] rows;
    private final int count;

    public SelectionVector(int[] rows, int count) {
        this.rows = rows;
        this.count = count;
    }

    public static SelectionVector all(int size) {
        return new SelectionVector(
                size <= ASCENDING.length ? ASCENDING : IntStream.range(0, size).toArray(), size);
    }

    public int[] rows() {
        return rows;
    }

    public int count() {
        return count;
    }

    public SelectionVector where(IntPredicate test) {
        int[] kept = new int[count];
        int size = 0;
        for (int i = 0; i < count; i++) {
            kept[size] = rows[i];
            size += test.test(rows[i]) ? 1 : 0;
        }
        return new SelectionVector(kept, size);
    }

    /** The rows whose entry has the wanted verdict. */
    SelectionVector whereEntry(boolean[] verdicts, int[] codes, boolean wanted) {
        int[] kept = new int[count];
        int flip = wanted ? 0 : 1;
        int size = 0;
        for (int i = 0; i < kept.length; i++) {
            int row = rows[i];
            kept[size] = row;
            size += (verdicts[codes[row]] ? 1 : 0) ^ flip;
        }
        return new SelectionVector(kept, size);
    }

    public SelectionVector withoutNulls(Vector vector) {
        boolean[] nulls = vector.nulls();
        if (nulls == null) {
            return this;
        }
        int[] kept = new int[count];
        int size = 0;
        for (int i = 0; i < count; i++) {
            kept[size] = rows[i];
            size += nulls[rows[i]] ? 0 : 1;
        }
        return new SelectionVector(kept, size);
    }

    /** The rows at the given positions among these: a selection of a narrowed frame, in terms of the wider one. */
    public SelectionVector pick(SelectionVector positions) {
        if (positions.count == count) {
            return this;
        }
        if (count == 0 || rows[count - 1] == count - 1) {
            return positions;
        }
        int[] picked = new int[positions.count];
        for (int i = 0; i < picked.length; i++) {
            picked[i] = rows[positions.rows[i]];
        }
        return new SelectionVector(picked, picked.length);
    }

    /** These rows, less some of them. */
    public SelectionVector minus(SelectionVector part) {
        if (part.count == 0) {
            return this;
        }
        boolean[] removed = part.marks(rows[count - 1] + 1);
        int[] kept = new int[count];
        int size = 0;
        for (int i = 0; i < count; i++) {
            kept[size] = rows[i];
            size += removed[rows[i]] ? 0 : 1;
        }
        return new SelectionVector(kept, size);
    }

    /** True at each of these rows. */
    public boolean[] marks(int size) {
        boolean[] marks = new boolean[size];
        for (int i = 0; i < count; i++) {
            marks[rows[i]] = true;
        }
        return marks;
    }
}
