package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.batch.DictionaryEvaluator;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/** Remembers the number of each combination of small dictionaries' entries, so that a row needs only its codes. */
final class CodedKeys {
    private static final int MOST_COMBINATIONS = 1 << 10;

    private final DictionaryEvaluator<Known> combinations = new DictionaryEvaluator<>(
            MOST_COMBINATIONS,
            all -> Optional.of(new Known(all, new int[all.getFirst().size()])));

    /** @param numbers for each of the keys, its number plus one, or zero if no row has had it */
    private record Known(List<Vector> keys, int[] numbers) {}

    /**
     * Each row's number, or null if the keys have no small dictionaries.
     *
     * @param add numbers the keys that are met for the first time
     */
    int @Nullable [] numbers(List<Vector> keys, Function<List<Vector>, int[]> add) {
        int rows = keys.getFirst().size();
        DictionaryEvaluator.Done<Known> done = combinations.on(keys, rows);
        if (done == null) {
            return null;
        }
        int[] numbers = new int[rows];
        if (!lookUp(done.result().numbers(), done.combinations(), numbers)) {
            learn(done.result(), done.combinations(), rows, add);
            lookUp(done.result().numbers(), done.combinations(), numbers);
        }
        return numbers;
    }

    /** Returns whether all were known. */
    private static boolean lookUp(int[] known, int[] codes, int[] numbers) {
        int signs = 0;
        for (int row = 0; row < numbers.length; row++) {
            int number = known[codes[row]] - 1;
            numbers[row] = number;
            signs |= number;
        }
        return signs >= 0;
    }

    private static void learn(Known known, int[] codes, int rows, Function<List<Vector>, int[]> add) {
        int[] unknown = new int[known.numbers().length];
        int count = 0;
        for (int row = 0; row < rows; row++) {
            if (known.numbers()[codes[row]] == 0) {
                known.numbers()[codes[row]] = -1;
                unknown[count++] = codes[row];
            }
        }
        int[] added = add.apply(Vectors.take(known.keys(), unknown, count));
        for (int i = 0; i < count; i++) {
            known.numbers()[unknown[i]] = added[i] + 1;
        }
    }
}
