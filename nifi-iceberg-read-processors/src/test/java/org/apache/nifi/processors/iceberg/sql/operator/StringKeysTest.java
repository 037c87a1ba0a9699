package org.apache.nifi.processors.iceberg.sql.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Vector;
import org.apache.nifi.processors.iceberg.batch.VectorBuilder;
import org.apache.nifi.processors.iceberg.sql.operator.key.KeyTable;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table whose key is one string, against a map. The larger ones outgrow the size from which entries are guessed. */
class StringKeysTest {
    private static final Type STRING = Types.StringType.get();
    private static final int BATCHES = 60;

    @ParameterizedTest
    @CsvSource({"1, 5, 0", "2, 5, 7", "3, 300, 99", "4, 90000, 0", "5, 90000, 40", "6, 90000, 99"})
    void numbersKeysInTheOrderOfTheirFirstRows(int seed, int distinct, int firstBatchWithNulls) {
        Random random = new Random(seed);
        KeyTable table = new KeyTable(
                List.of(STRING),
                KeyTable.Keys.REPEATING,
                TestResources.of(1).memory().elastic("a test"));
        Map<String, Integer> model = new LinkedHashMap<>();
        for (int batch = 0; batch < BATCHES; batch++) {
            List<String> sought = values(random, 2 * distinct, true);
            assertThat(table.find(List.of(vector(sought, random))))
                    .isEqualTo(sought.stream()
                            .mapToInt(value -> model.getOrDefault(value, -1))
                            .toArray());

            List<String> added = values(random, distinct, batch >= firstBatchWithNulls);
            added.forEach(value -> model.putIfAbsent(value, model.size()));
            assertThat(table.add(List.of(vector(added, random))))
                    .isEqualTo(added.stream().mapToInt(model::get).toArray());
            assertThat(table.size()).isEqualTo(model.size()).isLessThanOrEqualTo(table.capacity());
        }

        Vector keys = table.keys(IntStream.range(0, table.size()).toArray()).getFirst();
        assertThat(IntStream.range(0, keys.size()).mapToObj(keys::get).toList())
                .isEqualTo(new ArrayList<>(model.keySet()));
    }

    /** Many have the same length and first byte, and differ only near their end. */
    private static List<String> values(Random random, int distinct, boolean nulls) {
        return Stream.generate(() -> {
                    int number = random.nextInt(50) == 0 ? 0 : random.nextInt(distinct);
                    String text = number == 0 ? "" : "é".repeat(number % 23) + number;
                    return nulls && random.nextInt(40) == 0 ? null : text;
                })
                .limit(1 + random.nextInt(4096))
                .toList();
    }

    private static Vector vector(List<String> values, Random random) {
        VectorBuilder plain = VectorBuilder.of(STRING, values.size());
        VectorBuilder entries = VectorBuilder.of(STRING, values.size());
        values.forEach(plain::append);
        values.reversed().forEach(value -> entries.append(value == null ? "under a NULL" : value));
        Vector rows = plain.build();
        int[] codes = IntStream.range(0, rows.size())
                .map(row -> rows.size() - 1 - row)
                .toArray();
        return random.nextInt(3) == 0 ? Vector.coded(STRING, rows.size(), rows.nulls(), entries.build(), codes) : rows;
    }
}
