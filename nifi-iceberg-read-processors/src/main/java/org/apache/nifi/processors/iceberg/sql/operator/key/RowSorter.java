package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.BytesVector;
import org.apache.nifi.processors.iceberg.batch.RowSizes;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.WideDecimalVector;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Execution;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.RowBuffer;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Source;

/**
 * A stable sort of rows. It sorts by one long of one key at a time, with a radix sort, and goes on to the next long only
 * within runs that tie, so it reads each value about once. The last key is the number of the row.
 */
public final class RowSorter {
    private static final int INSERTION_SORT_ROWS = 48;
    private static final int RADIX = 1 << Byte.SIZE;
    private static final int ROWS_BETWEEN_CHECKS = 1 << 14;
    private static final int ROWS_OF_ONE_THREAD = 1 << 15;
    private static final int TASKS_PER_THREAD = 4;

    /** A string's word holds this many of its bytes, and then how many it has left, up to one more. */
    private static final int BYTES_PER_WORD = 7;

    /** The step within a key that tells NULLs from values. Later steps are offsets into a string. */
    private static final int NULL_STEP = -1;

    private final List<SortKey> keys;
    private final List<Vector> columns = new ArrayList<>();
    private final Cancellation cancellation;
    private final int[] rows;
    private final long[] words;

    private RowSorter(Batch batch, List<SortKey> keys, int[] rows, MemoryAccount scratch, Cancellation cancellation) {
        this.keys = keys;
        this.rows = rows;
        this.cancellation = cancellation;
        words = scratch.longs(rows.length);
        keys.forEach(key -> columns.add(sortable(batch.column(key.column()), scratch)));
    }

    /** The batch's rows in order, in an array that stays reserved. */
    public static int[] sort(Batch batch, List<SortKey> keys, MemoryAccount memory, Cancellation cancellation) {
        int[] rows = memory.ints(batch.size());
        Arrays.setAll(rows, row -> row);
        if (!keys.isEmpty()) {
            try (MemoryAccount scratch = memory.child()) {
                new RowSorter(batch, keys, rows, scratch, cancellation).sort(new Tie(0, rows.length, 0, NULL_STEP));
            }
        }
        return rows;
    }

    /** The same, on all of the run's threads. */
    public static int[] sortInParallel(Batch batch, List<SortKey> keys, MemoryAccount memory, Execution run) {
        int[] rows = memory.ints(batch.size());
        Arrays.setAll(rows, row -> row);
        if (!keys.isEmpty()) {
            try (MemoryAccount scratch = memory.child()) {
                RowSorter sorter = new RowSorter(batch, keys, rows, scratch, run);
                run.forEach(
                        sorter.divide(
                                Math.max(ROWS_OF_ONE_THREAD, rows.length / (TASKS_PER_THREAD * run.parallelism()))),
                        Runnable::run);
            }
        }
        return rows;
    }

    /** Puts the rows into buckets until none is larger than a task, and returns the work that is left in each. */
    private List<Runnable> divide(int mostRows) {
        List<Runnable> tasks = new ArrayList<>();
        Deque<Tie> unloaded = new ArrayDeque<>(List.of(new Tie(0, rows.length, 0, NULL_STEP)));
        Deque<Tie> loaded = new ArrayDeque<>();
        while (!unloaded.isEmpty() || !loaded.isEmpty()) {
            boolean isLoaded = !loaded.isEmpty();
            Tie tie = isLoaded ? loaded.pop() : unloaded.pop();
            if (tie.size() <= mostRows || tie.key() == keys.size()) {
                tasks.add(() -> sort(isLoaded ? sortLoaded(tie) : tie));
            } else if (!isLoaded) {
                loaded.push(load(tie));
            } else {
                long differing = Arrays.stream(words, tie.from(), tie.to())
                        .map(word -> word ^ words[tie.from()])
                        .reduce(0, (left, right) -> left | right);
                int start = tie.from();
                for (int end : differing == 0 ? new int[0] : distribute(tie.from(), tie.to(), shiftFor(differing))) {
                    loaded.push(new Tie(start, end, tie.key(), tie.step()));
                    start = end;
                }
                if (differing == 0) {
                    unloaded.push(after(tie, tie.from(), tie.to()));
                }
            }
        }
        return tasks;
    }

    private static int shiftFor(long differing) {
        return Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(differing) - Byte.SIZE);
    }

    private Vector sortable(Vector column, MemoryAccount scratch) {
        if (!(column instanceof WideDecimalVector) && !column.type().isNestedType()) {
            return column;
        }
        RowBuffer encoded = new RowBuffer(List.of(Types.BinaryType.get()), scratch, cancellation);
        try (Source<Batch> pieces = RowSizes.split(Vectors.batch(List.of(column), column.size()), cancellation)) {
            for (Batch piece = pieces.next(); piece != null; piece = pieces.next()) {
                encoded.add(List.of(OrderedBytes.of(piece.column(0))), piece.size());
            }
        }
        return encoded.finish().column(0);
    }

    /** Goes on with the longest tie in a loop, so that the recursion is no deeper than the logarithm of the rows. */
    private void sort(Tie first) {
        Tie tie = first;
        while (tie.size() > 1 && tie.key() < keys.size()) {
            tie = sortLoaded(load(tie));
        }
        sortByRow(tie);
    }

    /** Loads the words of the next step that can tell the rows apart. */
    private Tie load(Tie tie) {
        Tie next = tie.step() == NULL_STEP && columns.get(tie.key()).nulls() == null
                ? new Tie(tie.from(), tie.to(), tie.key(), 0)
                : tie;
        checkIfLarge(next.size());
        loadWords(next);
        return next;
    }

    /** Returns the longest tie that is left. */
    private Tie sortLoaded(Tie tie) {
        sortWords(tie.from(), tie.to());
        return sortAllButLongestTie(tie);
    }

    private void sortByRow(Tie tie) {
        for (int i = tie.from(); i < tie.to(); i++) {
            words[i] = rows[i];
        }
        sortWords(tie.from(), tie.to());
    }

    private Tie sortAllButLongestTie(Tie sorted) {
        Tie longest = new Tie(0, 0, keys.size(), 0);
        int from = sorted.from();
        while (from < sorted.to()) {
            int to = from + 1;
            while (to < sorted.to() && words[to] == words[from]) {
                to++;
            }
            if (to - from > 1) {
                Tie run = after(sorted, from, to);
                Tie shorter = run.size() > longest.size() ? longest : run;
                longest = run.size() > longest.size() ? run : longest;
                sort(shorter);
            }
            from = to;
        }
        return longest;
    }

    /** What decides next among rows that this step left tied. */
    private Tie after(Tie sorted, int from, int to) {
        Vector column = columns.get(sorted.key());
        if (sorted.step() == NULL_STEP && !column.isNull(rows[from])) {
            return new Tie(from, to, sorted.key(), 0);
        }
        if (sorted.step() != NULL_STEP
                && column instanceof BytesVector bytes
                && bytes.length(rows[from]) - sorted.step() > BYTES_PER_WORD) {
            return new Tie(from, to, sorted.key(), sorted.step() + BYTES_PER_WORD);
        }
        return new Tie(from, to, sorted.key() + 1, NULL_STEP);
    }

    private void loadWords(Tie tie) {
        SortKey key = keys.get(tie.key());
        Vector column = columns.get(tie.key());
        long inversion = key.descending() ? -1 : 0;
        if (tie.step() == NULL_STEP) {
            for (int i = tie.from(); i < tie.to(); i++) {
                words[i] = column.isNull(rows[i]) == key.nullsFirst() ? 0 : 1;
            }
        } else if (column instanceof BytesVector bytes) {
            for (int i = tie.from(); i < tie.to(); i++) {
                words[i] = word(bytes, rows[i], tie.step()) ^ inversion;
            }
        } else {
            for (int i = tie.from(); i < tie.to(); i++) {
                words[i] = OrderedLongs.of(column, rows[i]) ^ inversion;
            }
        }
    }

    private static long word(BytesVector bytes, int row, int offset) {
        int left = bytes.length(row) - offset;
        long leading = BytesTable.word(bytes.data(), bytes.start(row) + offset, Math.min(left, BYTES_PER_WORD));
        return (Long.reverseBytes(leading) | Math.min(left, BYTES_PER_WORD + 1)) ^ Long.MIN_VALUE;
    }

    /** In place, by the highest byte in which the words differ, and then each bucket by itself. */
    private void sortWords(int from, int to) {
        if (to - from <= INSERTION_SORT_ROWS) {
            insertionSort(from, to);
            return;
        }
        long differing = 0;
        boolean inOrder = true;
        for (int i = from + 1; i < to; i++) {
            differing |= words[i] ^ words[from];
            inOrder &= words[i - 1] <= words[i];
        }
        if (inOrder) {
            return;
        }
        checkIfLarge(to - from);
        int start = from;
        for (int end : distribute(from, to, shiftFor(differing))) {
            sortWords(start, end);
            start = end;
        }
    }

    /** Swaps each word into the bucket of its digit, and returns where the buckets end. */
    private int[] distribute(int from, int to, int shift) {
        int[] ends = new int[RADIX];
        for (int i = from; i < to; i++) {
            ends[digit(words[i], shift)]++;
        }
        int[] free = new int[RADIX];
        for (int bucket = 0; bucket < RADIX; bucket++) {
            free[bucket] = bucket == 0 ? from : ends[bucket - 1];
            ends[bucket] += free[bucket];
        }
        for (int bucket = 0; bucket < RADIX; bucket++) {
            checkIfLarge(ends[bucket] - free[bucket]);
            while (free[bucket] < ends[bucket]) {
                // A sweep's swaps do not wait for each other, as those that follow one cycle would.
                for (int i = free[bucket]; i < ends[bucket]; i++) {
                    swap(i, free[digit(words[i], shift)]++);
                }
            }
        }
        return ends;
    }

    private void swap(int first, int second) {
        long word = words[first];
        int row = rows[first];
        words[first] = words[second];
        rows[first] = rows[second];
        words[second] = word;
        rows[second] = row;
    }

    private static int digit(long word, int shift) {
        return (int) ((word ^ Long.MIN_VALUE) >>> shift) & (RADIX - 1);
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long word = words[i];
            int row = rows[i];
            int position = i;
            while (position > from && words[position - 1] > word) {
                words[position] = words[position - 1];
                rows[position] = rows[position - 1];
                position--;
            }
            words[position] = word;
            rows[position] = row;
        }
    }

    private void checkIfLarge(int rowCount) {
        if (rowCount >= ROWS_BETWEEN_CHECKS) {
            cancellation.check();
        }
    }

    /** Positions whose rows are equal up to a step of a key. */
    private record Tie(int from, int to, int key, int step) {
        int size() {
            return to - from;
        }
    }
}
