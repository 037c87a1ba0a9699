package org.apache.nifi.processors.iceberg.resource;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.ReadAhead;
import org.apache.nifi.processors.iceberg.work.Source;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcesTest {
    private static final long MEGABYTE = 1 << 20;

    @ParameterizedTest
    @CsvSource({"128, 4", "512, 16", "4096, 16"})
    void twoThreadsReadLessAheadInASmallBudget(long budgetMegabytes, long heldMegabytes) {
        MemoryBudget budget = new MemoryBudget(budgetMegabytes * MEGABYTE);
        ReadAhead.Job<Integer, Integer> job = new ReadAhead.Job<>() {
            @Override
            public Source<Integer> open(Integer part) {
                return Source.of(List.of(part));
            }

            @Override
            public long bytesOf(Integer item) {
                return 1;
            }
        };
        try (Resources resources = Resources.open(2, budget, SpillFolder.shared(), Cancellation.NEVER, Monitor.NONE);
                Source<Integer> items = resources.readAhead(Source.of(List.of(1, 2)), job, 8 * MEGABYTE, resources)) {
            assertThat(items.next()).isEqualTo(1);
            assertThat(budget.used()).isEqualTo(heldMegabytes * MEGABYTE);
        }
        assertThat(budget.used()).isZero();
    }
}
