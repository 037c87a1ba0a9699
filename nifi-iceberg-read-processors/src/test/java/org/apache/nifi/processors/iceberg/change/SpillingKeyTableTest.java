package org.apache.nifi.processors.iceberg.change;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32C;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillingKeyTableTest {
    @ParameterizedTest
    @ValueSource(longs = {300, 20_000, 1 << 24})
    void whatIsLeftIsTheDifferenceOfTheSides(long budget) {
        Random random = new Random(budget);
        List<Integer> keyOfRow = random.ints(3000, 0, 400)
                .map(key -> key < 200 ? key % 2 : key)
                .boxed()
                .toList();
        Map<Integer, Integer> expected = new HashMap<>();
        Map<Integer, Integer> left = new HashMap<>();
        try (SpillingKeyTable table = new SpillingKeyTable(SpillingKeyTable.Mode.CANCEL, budget, TestResources.of(1))) {
            for (int row = 0; row < keyOfRow.size(); row++) {
                boolean gained = random.nextInt(keyOfRow.size()) < row;
                expected.merge(keyOfRow.get(row), gained ? 1 : -1, Integer::sum);
                table.add(keyOfRow.get(row).toString().getBytes(StandardCharsets.UTF_8), Occurrences.mark(row, gained));
            }
            table.drain((key, rows) -> rows.forEach(mark -> {
                assertThat(Occurrences.isGain(mark)).isEqualTo(Occurrences.isGain(rows.get(0)));
                left.merge(keyOfRow.get(Occurrences.rowOf(mark)), Occurrences.isGain(mark) ? 1 : -1, Integer::sum);
            }));
        }
        expected.values().removeIf(count -> count == 0);
        assertThat(left).isEqualTo(expected);
    }

    @Test
    void keysWithOneHashDoNotCancel() {
        List<String> left = new ArrayList<>();
        try (SpillingKeyTable table = new SpillingKeyTable(SpillingKeyTable.Mode.CANCEL, 1, TestResources.of(1))) {
            table.add(withOwnChecksum("a"), Occurrences.mark(0, false));
            table.add(withOwnChecksum("b"), Occurrences.mark(0, true));
            table.drain((key, rows) -> left.add(new String(key, 0, 1, StandardCharsets.UTF_8)));
        }
        assertThat(checksum(withOwnChecksum("a"))).isEqualTo(checksum(withOwnChecksum("b")));
        assertThat(left).containsExactlyInAnyOrder("a", "b");
    }

    /** All messages that end in their own CRC have the same CRC. */
    private static byte[] withOwnChecksum(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(bytes.length + Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(bytes)
                .putInt(checksum(bytes))
                .array();
    }

    private static int checksum(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}
