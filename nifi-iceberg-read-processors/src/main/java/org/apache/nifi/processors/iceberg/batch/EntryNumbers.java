package org.apache.nifi.processors.iceberg.batch;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Numbers rows by their entries in a dictionary. Each entry is looked up once, and those that are new to a batch together. */
public final class EntryNumbers {
    /** So that zero can stand for an entry that has not been looked up. */
    private static final int BIAS = 2;

    private EntryNumbers() {}

    /**
     * The number of each row. That of a NULL means nothing.
     *
     * @param known has an element for each entry, which starts as zero, and is kept for as long as the dictionary
     * @param lookUp gives some entries, in the order of their first rows, their numbers or -1
     */
    public static int[] of(
            int[] codes, boolean @Nullable [] nulls, int rows, int[] known, UnaryOperator<int[]> lookUp) {
        int[] numbers = new int[rows];
        if (!translate(codes, known, numbers) && learn(codes, nulls, rows, known, lookUp)) {
            translate(codes, known, numbers);
        }
        return numbers;
    }

    /** Returns whether all were known. */
    private static boolean translate(int[] codes, int[] known, int[] numbers) {
        int signs = 0;
        for (int row = 0; row < numbers.length; row++) {
            int biased = known[codes[row]];
            numbers[row] = biased - BIAS;
            signs |= biased - 1;
        }
        return signs >= 0;
    }

    /** Returns whether any was new. */
    private static boolean learn(
            int[] codes, boolean @Nullable [] nulls, int rows, int[] known, UnaryOperator<int[]> lookUp) {
        int[] entries = new int[Math.min(rows, known.length)];
        int count = 0;
        for (int row = 0; row < rows; row++) {
            if (known[codes[row]] == 0 && (nulls == null || !nulls[row])) {
                known[codes[row]] = BIAS - 1;
                entries[count++] = codes[row];
            }
        }
        if (count == 0) {
            return false;
        }
        int[] found = lookUp.apply(Arrays.copyOf(entries, count));
        for (int i = 0; i < count; i++) {
            known[entries[i]] = found[i] + BIAS;
        }
        return true;
    }
}
