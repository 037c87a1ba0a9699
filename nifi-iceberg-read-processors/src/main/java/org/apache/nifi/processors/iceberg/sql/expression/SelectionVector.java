package org.apache.nifi.processors.iceberg.sql.expression;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.Vector;

/** Some rows of a frame, ascending. The array may be longer than the count, and is never written again. */
public final class SelectionVector {
    private static final int[] ASCENDING =
            IntStream.range(0, 4 * Batch.PREFERRED_ROWS).toArray();

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    /** As a factor, it gathers the lowest bits of a long's eight bytes in the highest. */
    private static final long BITS_TO_TOP_BYTE = 0x0102040810204080L;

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

    /** The rows whose entry has the verdict 1. */
    SelectionVector whereEntry(byte[] verdicts, int[] codes) {
        byte[] passed = newMask();
        if (hasNoGap()) {
            for (int row = 0; row < count; row++) {
                passed[row] = verdicts[codes[row]];
            }
        } else {
            for (int i = 0; i < count; i++) {
                passed[i] = verdicts[codes[rows[i]]];
            }
        }
        return where(passed);
    }

    private boolean hasNoGap() {
        return count == 0 || rows[count - 1] == count - 1;
    }

    /**
     * A zero for each of these rows, for {@link #where(byte[])}. A test that fills it runs faster than one that lists its rows, whose
     * every store depends on the test before it. It holds numbers, since the compiler would branch on a boolean.
     */
    public byte[] newMask() {
        return new byte[Math.ceilDiv(count, Long.SIZE) * Long.SIZE];
    }

    /** Those of these rows for which the mask has a 1. */
    public SelectionVector where(byte[] mask) {
        long[] words = new long[mask.length / Long.SIZE];
        int size = 0;
        for (int word = 0; word < words.length; word++) {
            words[word] = bitsAt(mask, word * Long.SIZE);
            size += Long.bitCount(words[word]);
        }
        if (size == count) {
            return this;
        }
        int[] kept = new int[size];
        int done = 0;
        for (int word = 0; word < words.length; word++) {
            if (words[word] == -1) {
                System.arraycopy(rows, word * Long.SIZE, kept, done, Long.SIZE);
                done += Long.SIZE;
            } else {
                for (long left = words[word]; left != 0; left &= left - 1) {
                    kept[done++] = rows[word * Long.SIZE + Long.numberOfTrailingZeros(left)];
                }
            }
        }
        return new SelectionVector(kept, size);
    }

    /** 64 bytes of a mask as bits, the first lowest. */
    private static long bitsAt(byte[] mask, int first) {
        long bits = 0;
        for (int bit = 0; bit < Long.SIZE; bit += Long.BYTES) {
            bits |= (long) LONGS.get(mask, first + bit) * BITS_TO_TOP_BYTE >>> (Long.SIZE - Byte.SIZE) << bit;
        }
        return bits;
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
        if (hasNoGap()) {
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
        byte[] removed = new byte[rows[count - 1] + 1];
        for (int i = 0; i < part.count; i++) {
            removed[part.rows[i]] = 1;
        }
        byte[] left = newMask();
        for (int i = 0; i < count; i++) {
            left[i] = (byte) (removed[rows[i]] ^ 1);
        }
        return where(left);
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
