package org.apache.nifi.processors.iceberg.flow.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    private final MemoryBudget budget = new MemoryBudget(32 << 20);
    private final SampleTables tables = new SampleTables();
    private final WarmUp warmUp = new WarmUp(1, 2, tables);

    @AfterEach
    void clearTables() {
        tables.clear();
    }

    @Test
    void everySampleQueryRunsWithinTheLeastBudgetAndFindsRows() throws IOException {
        assertThat(warmUp.advance(budget, () -> true)).isTrue();
        assertThat(budget.used()).isZero();

        Queries queries = new Queries(tables);
        assertThat(SampleQueries.ALL)
                .allSatisfy(sql -> assertThat(queries.run(sql).rows().getFirst().getFirst())
                        .isNotNull()
                        .isNotEqualTo(0L));
    }

    @Test
    void aLaterTryKeepsTheTablesOfAnEarlierOne() throws IOException {
        SampleQueries.Table first = SampleQueries.TABLES.getFirst();
        assertThat(warmUp.advance(budget, () -> !tables.has(first.name()))).isFalse();
        long written =
                tables.resolve(List.of(first.name())).table().currentSnapshot().timestampMillis();

        assertThat(warmUp.advance(budget, () -> true)).isTrue();
        assertThat(tables.resolve(List.of(first.name()))
                        .table()
                        .currentSnapshot()
                        .timestampMillis())
                .isEqualTo(written);
    }

    @Test
    void itGivesWayToAReadAndGoesOnLater() throws IOException {
        try (MemoryLease read = budget.lease(Cancellation.NEVER, Monitor.NONE)) {
            AtomicInteger checks = new AtomicInteger();
            BooleanSupplier readBegins = () -> {
                if (checks.incrementAndGet() == 50) {
                    read.admit(1);
                }
                return true;
            };

            assertThat(warmUp.advance(budget, readBegins)).isFalse();
            assertThat(warmUp.advance(budget, () -> true)).isFalse();
        }

        assertThat(warmUp.advance(budget, () -> true)).isTrue();
    }

    @Test
    void itEndsWithItsProcessor() throws IOException {
        assertThat(warmUp.advance(budget, () -> false)).isFalse();
    }
}
