package org.apache.nifi.processors.iceberg.sql.operator.key;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.batch.DictionaryEvaluator;
import org.apache.nifi.processors.iceberg.batch.EntryNumbers;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.jspecify.annotations.Nullable;

/** Remembers the number of each combination of small dictionaries' entries, so that a row needs only its codes. */
final class CodedKeys {
    private static final int MOST_COMBINATIONS = 1 << 10;

    private final DictionaryEvaluator<Known> combinations = new DictionaryEvaluator<>(
            MOST_COMBINATIONS,
            all -> Optional.of(new Known(all, new int[all.getFirst().size()])));

    /** @param numbers as {@link EntryNumbers} keeps them */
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
        Known known = done.result();
        return EntryNumbers.of(
                done.combinations(),
                null,
                rows,
                known.numbers(),
                some -> add.apply(Vectors.take(known.keys(), some, some.length)));
    }
}
