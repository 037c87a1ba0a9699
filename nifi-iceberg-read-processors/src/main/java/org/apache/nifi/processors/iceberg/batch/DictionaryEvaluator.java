package org.apache.nifi.processors.iceberg.batch;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.nifi.processors.iceberg.work.OutOfLine;
import org.jspecify.annotations.Nullable;

/**
 * Does some work on the entries of dictionaries, in place of the rows that point into them. With several vectors, that
 * is each combination of their entries. Safe for several threads: each keeps the work for its latest dictionaries.
 */
public final class DictionaryEvaluator<T> {
    /** The work waits until enough rows have passed, so that dictionaries which change often cost little. */
    private static final int COMBINATIONS_PER_ROW_SEEN = 2;

    private final int mostCombinations;
    private final Function<List<Vector>, Optional<T>> work;
    private final PerThread<Latest<T>> byThread = new PerThread<>();

    /** @param combinations for each row, the place of its values among those that the work was done on */
    public record Done<T>(T result, int[] combinations) {}

    /** @param work takes a row for each combination, and gives nothing if the rows must be worked on after all */
    public DictionaryEvaluator(int mostCombinations, Function<List<Vector>, Optional<T>> work) {
        this.mostCombinations = mostCombinations;
        this.work = work;
    }

    /**
     * Null if the caller has to work on the rows.
     *
     * @param vectors at least one, of the same types in every call
     * @param rows how many of their rows the caller needs
     */
    public @Nullable Done<T> on(List<Vector> vectors, int rows) {
        for (Vector vector : vectors) {
            Vector dictionary = vector.dictionary();
            if (dictionary == null || dictionary.size() > mostCombinations) {
                return null;
            }
        }
        Latest<T> latest = byThread.get();
        if (latest == null || !latest.covers(vectors)) {
            latest = new Latest<>(vectors, latest);
            byThread.set(latest);
        }
        latest.rowsSeen += rows;
        if (!latest.tried && latest.count <= Math.min(mostCombinations, COMBINATIONS_PER_ROW_SEEN * latest.rowsSeen)) {
            latest.tried = true;
            latest.result = attempt(latest, vectors);
        }
        return latest.result == null ? null : new Done<>(latest.result, latest.combinationsOf(vectors));
    }

    /** What fails may be an entry that no row uses. If a row does, the caller meets the failure again. */
    private @Nullable T attempt(Latest<T> latest, List<Vector> vectors) {
        try {
            return OutOfLine.call(() -> work.apply(latest.allCombinations(vectors)))
                    .orElse(null);
        } catch (CancellationException stopped) {
            throw stopped;
        } catch (RuntimeException failure) {
            return null;
        }
    }

    private static final class Latest<T> {
        private final Vector[] dictionaries;
        /** For each vector, its entries and, once it has had a NULL, one more for that. */
        private final int[] choices;

        private final long count;
        private long rowsSeen;
        private boolean tried;
        private @Nullable T result;

        Latest(List<Vector> vectors, @Nullable Latest<T> before) {
            dictionaries = new Vector[vectors.size()];
            choices = new int[vectors.size()];
            long product = 1;
            for (int index = 0; index < choices.length; index++) {
                Vector vector = vectors.get(index);
                dictionaries[index] = Objects.requireNonNull(vector.dictionary());
                boolean nullable = vector.nulls() != null
                        || (before != null && index < before.choices.length && before.hasNull(index));
                choices[index] = dictionaries[index].size() + (nullable ? 1 : 0);
                product = Math.min(product * choices[index], Integer.MAX_VALUE + 1L);
            }
            count = product;
        }

        private boolean hasNull(int index) {
            return choices[index] > dictionaries[index].size();
        }

        boolean covers(List<Vector> vectors) {
            boolean covers = vectors.size() == dictionaries.length;
            for (int index = 0; covers && index < dictionaries.length; index++) {
                Vector vector = vectors.get(index);
                covers = vector.dictionary() == dictionaries[index] && (vector.nulls() == null || hasNull(index));
            }
            return covers;
        }

        /** The last vector changes fastest. */
        List<Vector> allCombinations(List<Vector> vectors) {
            List<Vector> combinations = new ArrayList<>();
            int size = (int) count;
            int repeats = size;
            for (int index = 0; index < choices.length; index++) {
                repeats /= choices[index];
                int[] codes = new int[size];
                boolean[] nulls = hasNull(index) ? new boolean[size] : null;
                for (int row = 0; row < size; row++) {
                    codes[row] = row / repeats % choices[index];
                    if (nulls != null && codes[row] == choices[index] - 1) {
                        nulls[row] = true;
                        codes[row] = 0;
                    }
                }
                combinations.add(Vector.coded(vectors.get(index).type(), size, nulls, dictionaries[index], codes));
            }
            return combinations;
        }

        int[] combinationsOf(List<Vector> vectors) {
            Vector first = vectors.getFirst();
            if (vectors.size() == 1 && first.nulls() == null) {
                return Objects.requireNonNull(first.codes());
            }
            int[] combinations = new int[first.size()];
            for (int index = 0; index < choices.length; index++) {
                combine(combinations, vectors.get(index), choices[index]);
            }
            return combinations;
        }

        private static void combine(int[] combinations, Vector vector, int choices) {
            int[] codes = Objects.requireNonNull(vector.codes());
            boolean[] nulls = vector.nulls();
            for (int row = 0; row < combinations.length; row++) {
                combinations[row] =
                        combinations[row] * choices + (nulls != null && nulls[row] ? choices - 1 : codes[row]);
            }
        }
    }
}
