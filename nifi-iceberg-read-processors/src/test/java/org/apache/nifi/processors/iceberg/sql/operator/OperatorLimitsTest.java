package org.apache.nifi.processors.iceberg.sql.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.batch.Batch;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SideBySide.Resolver.class)
class OperatorLimitsTest {
    private static final long SMALL_POOL = 1 << 20;

    private final SideBySide engines;

    OperatorLimitsTest(SideBySide engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM big ORDER BY s DESC, id LIMIT 10",
                "SELECT k, COUNT(*), SUM(n) FROM big GROUP BY k",
                "SELECT COUNT(*), MIN(big.s) FROM big JOIN a ON big.k = a.m",
                "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM big WHERE big.k = a.m AND big.s > a.s)",
                "SELECT COUNT(s) FROM (SELECT s FROM big UNION ALL SELECT s FROM big) r",
            })
    void streamsWhatItNeedNotKeep(String sql) {
        assertThat(engines.assertSameWithin(4 * SMALL_POOL, sql))
                .as("bytes spilled")
                .isZero();
    }

    /** The threads empty their tables into the shared ones many times. */
    @ParameterizedTest
    @ValueSource(strings = {"k", "id % 20000", "id % 2"})
    void valuesThatAreKeptSurviveMerging(String key) {
        engines.assertSameWithin(
                12 << 20,
                ("SELECT %s, PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY id %% 1000 DESC),"
                                + " PERCENTILE_CONT(0.37) WITHIN GROUP (ORDER BY n) FROM big GROUP BY 1")
                        .formatted(key));
        String counted = "SELECT %s g, CAST(id / 7 %% 23 AS VARCHAR) v FROM big".formatted(key);
        Queries queries = engines.queries().onThreads(3);
        assertThat(queries.run("SELECT g, MODE(v) FROM (" + counted + ") r GROUP BY g ORDER BY g")
                        .rows())
                .isEqualTo(queries.run(
                                "SELECT g, v FROM (" + counted + ") r GROUP BY g, v"
                                        + " QUALIFY ROW_NUMBER() OVER (PARTITION BY g ORDER BY COUNT(*) DESC, v) = 1 ORDER BY g")
                        .rows());
    }

    @Test
    @Timeout(60)
    void longListsAreIntersectedWithoutSearchingEachForAll() {
        String lists =
                "SELECT ARRAY_AGG(l.id * 4 + r.id) x, ARRAY_AGG(-l.id * 4 - r.id) y FROM big l, (VALUES 0, 1, 2, 3) r(id)";
        assertThat(engines.queries()
                        .run("SELECT ARRAY_INTERSECT(x, y), CARDINALITY(ARRAY_EXCEPT(x, y)) FROM (" + lists + ") t")
                        .rows())
                .containsExactly(List.of(List.of(0), 4 * SampleTables.BIG_ROWS - 1));
    }

    @Test
    void resultsOnADictionaryCountTowardsTheLimitOfABatch() {
        String columns = IntStream.range(0, 10)
                .mapToObj(column -> "MAX(REPEAT('x', k + %d))".formatted(5000 + column))
                .collect(Collectors.joining(", "));
        assertThatThrownBy(() -> engines.queries().run("SELECT " + columns + " FROM big"))
                .hasMessageContaining("more than 64 MB");
    }

    @Test
    void largeLabelsAreNotCopiedForEachRow() {
        assertThat(
                        engines.queries()
                                .column(
                                        "SELECT MAX(LENGTH(CASE WHEN id % 2 = 0 THEN REPEAT('x', 300000) ELSE 'y' END)) FROM big"))
                .containsExactly(300_000);
    }

    /** Each of these would run for hours, and asks whether to stop far more often than reading its tables takes. */
    @ParameterizedTest
    @Timeout(60)
    @ValueSource(
            strings = {
                "SELECT COUNT(*) FROM big x, big y, big z",
                "SELECT x.id FROM big x, big y, big z WHERE x.k + y.k + z.k < 0 LIMIT 1",
                "SELECT x.id FROM big x FULL JOIN (SELECT y.k FROM big y, b) z ON x.k + z.k < 0",
                "SELECT x.id FROM big x, big y, big z ORDER BY x.k + y.k + z.k LIMIT 1",
                "SELECT COUNT(DISTINCT k) OVER (ORDER BY id ROWS 50000 PRECEDING) FROM big",
            })
    void stopsAndReleasesEverything(String sql) {
        MemoryPool pool = new MemoryPool(256 << 20);
        AtomicInteger checks = new AtomicInteger();
        Cancellation stop = () -> {
            if (checks.incrementAndGet() > 3000) {
                throw new CancellationException();
            }
        };
        assertThatThrownBy(() -> engines.queries().with(pool).with(stop).run(sql))
                .isInstanceOf(CancellationException.class);
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    @Timeout(60)
    void aLimitEndsAnEndlessJoin() {
        assertThat(engines.queries()
                        .run("SELECT x.id FROM big x, big y, big z LIMIT 5")
                        .rows())
                .hasSize(5);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT big.id, r.v FROM big, (SELECT REPEAT('x', 100000 + id) v FROM b WHERE id < 2) r WHERE big.id < 300",
                "SELECT xs, e FROM (SELECT ARRAY_AGG(id) xs FROM big WHERE id < 3000) r, UNNEST(r.xs) AS t(e)",
                "SELECT ARRAY_AGG(id) OVER () FROM big WHERE id < 3000",
                "SELECT FIRST_VALUE(CASE WHEN id = 0 THEN REPEAT('x', 100000) END) OVER (ORDER BY id) FROM big WHERE id < 500",
            })
    void batchesStaySmallWhenLargeValuesRepeat(String sql) {
        assertThat(engines.largestBatchBytes(sql)).isBetween(1L, 5L << 20);
    }

    @Test
    void aLongListThatIsOnlyUnnestedGivesFullBatches() {
        assertThat(engines.largestBatchBytes("SELECT e FROM UNNEST(SEQUENCE(1, 100000)) AS t(e)"))
                .isGreaterThanOrEqualTo((long) Long.BYTES * Batch.PREFERRED_ROWS);
    }
}
