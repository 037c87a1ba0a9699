package org.apache.nifi.processors.iceberg.sql.operator.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.batch.LongVector;
import org.apache.nifi.processors.iceberg.sql.operator.pipeline.Vectors;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Source;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RankSearchTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 20, 50, 60, 63})
    void findsEveryRankAndTheNextAsASortDoes(int shift) {
        Random random = new Random(shift);
        long[] values = random.longs(200)
                .map(value -> value >> shift >> random.nextInt(Long.SIZE - shift))
                .toArray();
        values[0] = Long.MIN_VALUE;
        values[1] = Long.MAX_VALUE;
        Batch batch = Vectors.batch(
                List.of(new LongVector(Types.LongType.get(), values.length, null, values)), values.length);
        long[] sorted = Arrays.stream(values).sorted().toArray();

        RankSearch search = new RankSearch(TestResources.of(1).memory().essential("a test"));
        for (int rank = 0; rank < sorted.length; rank++) {
            assertThat(search.neighbours(() -> Source.of(List.of(batch)), rank))
                    .as("rank %d", rank)
                    .containsExactly(sorted[rank], sorted[Math.min(rank + 1, sorted.length - 1)]);
        }
    }
}
