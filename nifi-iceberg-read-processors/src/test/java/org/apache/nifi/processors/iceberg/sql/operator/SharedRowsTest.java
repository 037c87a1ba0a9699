package org.apache.nifi.processors.iceberg.sql.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** WITH queries that are used several times. Each is compared with ample memory, and with too little to keep its rows. */
@ExtendWith(SideBySide.Resolver.class)
class SharedRowsTest {
    private static final String SEARCH = "SELECT id, k, n FROM big WHERE s LIKE '%77%'";
    private static final String WHOLE_TABLE = "SELECT SUM(id) FROM big WHERE s LIKE '%77%'";

    private final SideBySide engines;

    SharedRowsTest(SideBySide engines) {
        this.engines = engines;
    }

    static Stream<String> queries() {
        return Stream.of(
                        SEARCH,
                        "SELECT id, k, n FROM big WHERE s LIKE '%er%' AND MOD(id, 2) = 0",
                        "SELECT id, k, n FROM big WHERE UPPER(s) = 'NOBODY'",
                        "SELECT big.id, a.k, big.n FROM big, a WHERE big.k = a.id AND a.flag",
                        "SELECT big.id, a.k, big.n FROM big LEFT JOIN a ON big.k = a.id WHERE MOD(big.id, 9) = 1")
                .flatMap(rows -> Stream.of(
                                "SELECT k, COUNT(*), (SELECT MAX(n) FROM f) FROM f GROUP BY k",
                                "SELECT COUNT(*), SUM(x.k) FROM f x JOIN f y ON x.n = y.n WHERE y.k < x.k + 50",
                                "SELECT id FROM f UNION ALL SELECT n FROM f",
                                "SELECT 1 FROM f UNION ALL SELECT 2 FROM f",
                                "SELECT f.id FROM f JOIN b ON f.id = b.id UNION ALL SELECT COUNT(*) FROM f",
                                "(SELECT id FROM f ORDER BY id DESC LIMIT 3) UNION ALL (SELECT id FROM f ORDER BY id LIMIT 3)",
                                "SELECT COUNT(*) FROM f WHERE NOT EXISTS (SELECT 1 FROM f g WHERE g.id = f.id + 1)")
                        .map(uses -> "WITH f AS (%s) %s".formatted(rows, uses)));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void everyUseGetsItsRows(String sql) {
        assertThat(isShared(sql)).isTrue();
        engines.assertSame(sql);
    }

    @Test
    void fewRowsAreReadOnce() {
        String sql =
                "WITH f AS (%s) SELECT COUNT(*) FROM f UNION ALL SELECT MAX(k) FROM f UNION ALL SELECT MIN(n) FROM f"
                        .formatted(SEARCH);

        assertThat(filesOpened(sql)).isEqualTo(filesOpened(WHOLE_TABLE));
    }

    @Test
    void rowsThatDoNotFitAreReadAgainAndNotSpilled() {
        Queries.Answer answer = engines.queries()
                .with(new MemoryPool(64 << 10))
                .run(
                        "WITH f AS (SELECT id, k FROM big WHERE s LIKE '%er%') SELECT MIN(id) FROM f UNION ALL SELECT MAX(k) FROM f");

        assertThat(answer.bytesSpilled()).isZero();
        assertThat(answer.filesOpened()).isGreaterThanOrEqualTo(2 * filesOpened(WHOLE_TABLE));
    }

    @Test
    void usesWhoseJoinKeysRuleOutFilesStillSkipThem() {
        String use = "SELECT f.k FROM f JOIN (VALUES (%d), (5)) v(id) ON f.id = v.id";
        String sql = "WITH f AS (%s) %s UNION ALL %s".formatted(SEARCH, use.formatted(1), use.formatted(2));

        assertThat(isShared(sql)).isTrue();
        assertThat(engines.queries().run(sql).bytesRead())
                .isLessThan(engines.queries().run(WHOLE_TABLE).bytesRead());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, k FROM a WHERE m = 3",
                "SELECT id, k FROM a WHERE UPPER(s) <> 'X'",
                "SELECT id, k FROM a WHERE s LIKE '%a%' AND RAND() < 0.5",
                "SELECT a.id, b.k FROM a, b WHERE a.s LIKE '%a%'",
                "SELECT a.id, b.k FROM a JOIN b ON a.id < b.id WHERE a.s LIKE '%a%'"
            })
    void plainOrWideOrRandomOrUnjoinedRowsAreLeftToEachUse(String rows) {
        assertThat(isShared("WITH f AS (%s) SELECT id FROM f UNION ALL SELECT k FROM f".formatted(rows)))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM f WHERE id < 900 UNION ALL SELECT id FROM f WHERE id < 70",
                "SELECT id FROM f WHERE id < 900 UNION ALL SELECT id FROM f JOIN (VALUES (1), (5)) v(id) USING (id)",
                "SELECT id FROM (SELECT id FROM f UNION ALL SELECT id FROM f) u WHERE id < 900",
                "(SELECT id FROM f LIMIT 1) UNION ALL (SELECT id FROM f LIMIT 2)"
            })
    void aUseThatNeedsOnlySomeRowsReadsForItself(String uses) {
        assertThat(isShared("WITH f AS (%s) %s".formatted(SEARCH, uses))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, ts FROM a WHERE s LIKE '%a%'",
                "SELECT COUNT(*) AS id, ts FROM a GROUP BY ts",
                "SELECT id, ts FROM a UNION SELECT id, ts FROM a",
                "SELECT RANK() OVER (PARTITION BY ts ORDER BY id) AS id, ts FROM a"
            })
    void usesThatAskForSomeDaysSkipTheFilesOfOthers(String rows) {
        String sql = """
                WITH f AS (%s)
                SELECT MAX(id) FROM f WHERE ts > CURRENT_TIMESTAMP - INTERVAL '1' DAY
                UNION ALL SELECT MAX(id) FROM f WHERE CAST(ts AS DATE) = DATE '1900-01-01'""";

        assertThat(filesOpened(sql.formatted(rows))).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, m, COUNT(*) AS c FROM a GROUP BY k, m",
                "SELECT k, m, COUNT(*) AS c FROM a GROUP BY ROLLUP (k, m)",
                "SELECT k, m, COUNT(*) OVER (PARTITION BY k) AS c FROM a",
                "SELECT k, m, 1 AS c FROM a UNION SELECT k, m, 2 FROM b"
            })
    void eachUseKeepsTheGuardsOfItsConditions(String rows) {
        engines.assertSame("""
                WITH f AS (%s)
                SELECT k, c FROM f WHERE k <> 0 AND MOD(m, k) = 1
                UNION ALL SELECT k, c FROM f WHERE k = 0 AND ABS(m) > 3 AND c > 0""".formatted(rows));
    }

    @Test
    void anAggregateBelowTheFilterStillRunsOnce() {
        String groups =
                "SELECT x.n, MIN(y.id) id FROM big x JOIN big y ON x.id = y.id GROUP BY x.n HAVING COUNT(*) = 1";
        String use = "SELECT COUNT(f.n) FROM f JOIN (VALUES (%d), (5)) v(id) ON f.id = v.id";

        assertThat(filesOpened("WITH f AS (%s) %s UNION ALL %s".formatted(groups, use.formatted(1), use.formatted(2))))
                .isEqualTo(filesOpened(groups));
    }

    private long filesOpened(String sql) {
        return engines.queries().run(sql).filesOpened();
    }

    private boolean isShared(String sql) {
        return engines.queries().run("EXPLAIN " + sql).rows().stream()
                .anyMatch(row -> row.getFirst().toString().contains("Shared rows"));
    }
}
