package org.apache.nifi.processors.iceberg.change;

import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The rows that have one key. Each is a mark: its number within its side, and the side in the lowest bit. */
final class Occurrences {
    private static final int FEW = 16;

    private int[] few = new int[2];
    private int fewCount;
    /** Keeps a key that millions of rows share to a few bits for each. */
    private @Nullable RoaringBitmap many;

    static int mark(int row, boolean gained) {
        return row << 1 | (gained ? 1 : 0);
    }

    static int rowOf(int mark) {
        return mark >>> 1;
    }

    static boolean isGain(int mark) {
        return (mark & 1) == 1;
    }

    void add(int mark) {
        if (fewCount < FEW) {
            few = fewCount < few.length ? few : Arrays.copyOf(few, FEW);
            few[fewCount++] = mark;
        } else {
            many = many == null ? new RoaringBitmap() : many;
            many.add(mark);
        }
    }

    void removeLatest() {
        if (many == null || many.isEmpty()) {
            fewCount--;
        } else {
            many.remove(many.last());
        }
    }

    boolean isEmpty() {
        return fewCount == 0;
    }

    long count() {
        return fewCount + (many == null ? 0 : many.getLongCardinality());
    }

    /** The first or the second mark. */
    int get(int index) {
        return few[index];
    }

    void forEach(IntConsumer action) {
        for (int index = 0; index < fewCount; index++) {
            action.accept(few[index]);
        }
        if (many != null) {
            many.forEach((org.roaringbitmap.IntConsumer) action::accept);
        }
    }
}
