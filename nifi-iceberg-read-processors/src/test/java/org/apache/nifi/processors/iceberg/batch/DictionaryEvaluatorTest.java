package org.apache.nifi.processors.iceberg.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class DictionaryEvaluatorTest {
    private static final Type LONG = Types.LongType.get();

    private final AtomicInteger runs = new AtomicInteger();
    private final DictionaryEvaluator<List<Vector>> work = new DictionaryEvaluator<>(1000, combinations -> {
        runs.incrementAndGet();
        return Optional.of(combinations);
    });

    private static Vector dictionary(int entries) {
        return new LongVector(
                LONG, entries, null, LongStream.range(100, 100 + entries).toArray());
    }

    private static Vector rows(Vector dictionary, int size, boolean withNulls) {
        Random random = new Random(dictionary.size());
        boolean[] nulls = new boolean[size];
        nulls[size / 2] = true;
        return Vector.coded(
                LONG,
                size,
                withNulls ? nulls : null,
                dictionary,
                random.ints(size, 0, dictionary.size()).toArray());
    }

    private void assertFindsEachRow(Vector... vectors) {
        DictionaryEvaluator.Done<List<Vector>> done = work.on(List.of(vectors), vectors[0].size());
        for (int column = 0; column < vectors.length; column++) {
            for (int row = 0; row < vectors[column].size(); row++) {
                assertThat(done.result().get(column).get(done.combinations()[row]))
                        .isEqualTo(vectors[column].get(row));
            }
        }
    }

    @Test
    void isDoneAgainOnlyForAnotherDictionaryOrTheFirstNull() {
        Vector first = dictionary(3);
        Vector second = dictionary(7);
        assertFindsEachRow(rows(first, 50, false), rows(second, 50, false));
        assertFindsEachRow(rows(first, 40, false), rows(second, 40, false));
        assertThat(runs).hasValue(1);
        assertFindsEachRow(rows(first, 50, true), rows(second, 50, false));
        assertFindsEachRow(rows(first, 50, false), rows(second, 50, false));
        assertThat(runs).hasValue(2);
        assertFindsEachRow(rows(first, 50, false), rows(dictionary(7), 50, true));
        assertThat(runs).hasValue(3);
    }

    @Test
    void waitsForRowsThatRepayIt() {
        Vector large = dictionary(500);
        assertThat(work.on(List.of(rows(large, 200, false)), 200)).isNull();
        assertFindsEachRow(rows(large, 200, false));
        assertThat(work.on(List.of(rows(dictionary(1001), 4000, false)), 4000)).isNull();
        assertThat(work.on(List.of(dictionary(3)), 4000)).isNull();
    }
}
