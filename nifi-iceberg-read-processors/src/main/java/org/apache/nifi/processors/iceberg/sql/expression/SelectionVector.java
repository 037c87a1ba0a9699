package org.apache.nifi.processors.iceberg.sql.expression;

import java.util.Arrays;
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

    /** The rows, and no more. Nobody writes to the array. */
    public int[] toArray() {
        return rows.length == count ? rows : Arrays.copyOf(rows, count);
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

    /** The rows whose entry has this bit set. The verdicts are numbers, since the compiler would branch on a boolean. */
    SelectionVector whereEntry(byte[] verdicts, int[] codes, int bit) {
        long[] bits = newMask();
        for (int first = 0; first < count; first += Long.SIZE) {
            long word = 0;
            for (int i = first; i < Math.min(count, first + Long.SIZE); i++) {
                word |= (long) (verdicts[codes[rows[i]]] >> bit & 1) << i;
            }
            bits[first / Long.SIZE] = word;
        }
        return where(bits);
    }

    /**
     * A bit for each of these rows, for {@link #where(long[])}. A test that fills them a word at a time runs twice as fast as one that lists its
     * rows, whose every store depends on the test before it.
     */
    public long[] newMask() {
        return new long[Math.ceilDiv(count, Long.SIZE)];
    }

    /** Those of these rows whose bit is set. */
    public SelectionVector where(long[] bits) {
        int size = 0;
        for (long word : bits) {
            size += Long.bitCount(word);
        }
        if (size == count) {
            return this;
        }
        int[] kept = new int[size];
        int done = 0;
        for (int word = 0; word < bits.length; word++) {
            for (long left = bits[word]; left != 0; left &= left - 1) {
                kept[done++] = rows[word * Long.SIZE + Long.numberOfTrailingZeros(left)];
            }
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
