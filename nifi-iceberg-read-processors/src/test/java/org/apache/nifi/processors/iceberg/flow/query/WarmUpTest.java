package org.apache.nifi.processors.iceberg.flow.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.resource.Resources;
import org.apache.nifi.processors.iceberg.sql.context.QueryResult;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.TestResources;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    private final MemoryBudget budget = new MemoryBudget(32 << 20);

    @Test
    void everySampleQueryRunsWithinTheLeastBudget() throws IOException {
        assertThat(new WarmUp(1).advance(budget, () -> true)).isTrue();
        assertThat(budget.used()).isZero();
    }

    @Test
    void everySampleQueryFindsRows() throws IOException {
        try (Resources resources = TestResources.of(2);
                SampleTable table = new SampleTable()) {
            try (QueryResult rows = WarmUp.open(SampleQueries.TABLE, table, resources)) {
                table.write(rows, resources);
            }
            Queries queries = new Queries(name -> table.load());

            assertThat(SampleQueries.ALL)
                    .allSatisfy(
                            sql -> assertThat(queries.run(sql).rows().getFirst().getFirst())
                                    .isNotEqualTo(0L));
        }
    }

    @Test
    void itGivesWayToAReadAndGoesOnLater() throws IOException {
        WarmUp warmUp = new WarmUp(1);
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
        assertThat(new WarmUp(1).advance(budget, () -> false)).isFalse();
    }
}
