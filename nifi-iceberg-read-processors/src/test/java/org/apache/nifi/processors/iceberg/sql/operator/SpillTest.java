package org.apache.nifi.processors.iceberg.sql.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SideBySide.Resolver.class)
class SpillTest {
    private static final long LITTLE = 256 << 10;

    /** One key has half of the rows, and a quarter have none. */
    private static final String SKEWED =
            "(SELECT id, s, n, CASE WHEN id % 2 = 0 THEN 7 WHEN id % 4 = 1 THEN id END j FROM big)";

    private final SideBySide engines;

    SpillTest(SideBySide engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM big ORDER BY s, id",
                "SELECT id, s FROM big ORDER BY k DESC, n NULLS FIRST, id LIMIT 30000 OFFSET 20001",
                "SELECT id, REPEAT(s, 4000) v FROM big WHERE id % 200 = 0 ORDER BY v, id",
            })
    void sortsGiveTheSameRows(String sql) {
        assertThat(engines.assertSameOrderWithin(LITTLE, sql)).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " LIMIT 40000"})
    void rowsThatTieKeepTheOrderOfTheInput(String limit) {
        String sql = "SELECT id FROM big ORDER BY id % 3" + limit;
        Queries.Answer spilled =
                engines.queries().with(new MemoryPool(LITTLE)).onThreads(3).run(sql);

        assertThat(spilled.bytesSpilled()).isPositive();
        assertThat(spilled.rows())
                .isEqualTo(engines.queries().onThreads(1).run(sql).rows());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT s, COUNT(*), SUM(n), AVG(k), MIN(s), MAX(id), VAR_POP(k), ARG_MAX(s, id), BIT_XOR(id) FROM big GROUP BY s",
                "SELECT id % 9000, SUM(CAST(id AS DECIMAL(38, 0)) * 9223372036854775807), SUM(CAST(k AS DOUBLE)) FROM big GROUP BY 1",
                "SELECT COUNT(DISTINCT s), COUNT(DISTINCT id), SUM(DISTINCT n), COUNT(*) FROM big",
                "SELECT s, k, COUNT(*) FROM big GROUP BY CUBE (s, k)",
                "SELECT k, MAX(REPEAT(s, 200)) FROM big WHERE id < 5000 GROUP BY k",
                "SELECT PERCENTILE_CONT(0.37) WITHIN GROUP (ORDER BY n), PERCENTILE_DISC(1) WITHIN GROUP (ORDER BY id DESC), COUNT(*) FROM big",
                "SELECT j, PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY id), PERCENTILE_DISC(0.2) WITHIN GROUP (ORDER BY CAST(n AS DECIMAL(30, 0))) FROM "
                        + SKEWED + " r GROUP BY j",
                "SELECT MODE(CASE WHEN id % 50 = 0 THEN -1 ELSE id END) FROM big",
                "SELECT id % 500, STRING_AGG(s, '-' ORDER BY id), ARRAY_AGG(DISTINCT k ORDER BY k) FROM big GROUP BY 1",
                "SELECT s FROM big UNION SELECT s FROM a",
                "SELECT s, k FROM big EXCEPT SELECT s, k FROM big WHERE id % 3 = 0",
                "SELECT id % 30000 FROM big INTERSECT ALL SELECT id % 20000 FROM big",
            })
    void groupsAreTheSame(String sql) {
        assertThat(engines.assertSameWithin(LITTLE, sql)).isPositive();
    }

    @Test
    void valuesWithoutAnOrderAreCollectedAsTheyCome() {
        String sql = "SELECT k, ARRAY_AGG(id) FROM big GROUP BY k ORDER BY k";
        Queries.Answer spilled = engines.queries().with(new MemoryPool(LITTLE)).run(sql);

        assertThat(spilled.bytesSpilled()).isPositive();
        assertThat(spilled.rows()).isEqualTo(engines.queries().run(sql).rows());
    }

    @ParameterizedTest
    @ValueSource(strings = {"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"})
    void joinsAreTheSame(String join) {
        assertThat(engines.assertSameWithin(
                        LITTLE,
                        "SELECT l.id, l.s, r.id, r.s FROM big l %s big r ON l.id = r.id * 2 + 1 AND l.k <> r.k"
                                .formatted(join)))
                .isPositive();
        String frequent =
                "(SELECT id, REPEAT(s, 40) v, CASE WHEN id % 2 = 0 THEN 7 WHEN id % 4 = 1 THEN id END j FROM big WHERE id < 3000)";
        assertThat(engines.assertSameWithin(
                        LITTLE / 4,
                        "SELECT l.id, l.v, r.id, r.v FROM %s l %s %1$s r ON l.j = r.j AND l.id + r.id = 2000"
                                .formatted(frequent, join)))
                .isPositive();
        assertThat(engines.assertSameWithin(
                        LITTLE / 4,
                        "SELECT l.id, l.v, r.id, r.v FROM %s l %s %1$s r ON l.id + r.id = 4000"
                                .formatted(frequent, join)))
                .isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"EXISTS", "NOT EXISTS"})
    void semiJoinsAreTheSame(String exists) {
        // DuckDB takes minutes over this, so the rows are worked out here.
        String sql =
                "SELECT id FROM %s l WHERE %s (SELECT 1 FROM %1$s r WHERE r.j = l.j + 4)".formatted(SKEWED, exists);

        Queries.Answer spilled = engines.queries().with(new MemoryPool(LITTLE)).run(sql);

        assertThat(spilled.bytesSpilled()).isPositive();
        assertThat(spilled.rows().stream()
                        .map(row -> ((Number) row.getFirst()).intValue())
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, SampleTables.BIG_ROWS)
                        .filter(id -> (id % 4 == 1 && id + 4 < SampleTables.BIG_ROWS) == exists.equals("EXISTS"))
                        .boxed()
                        .toList());
    }

    @Test
    void aJoinChangesSidesWhenItsBuildProvesLarge() {
        // Each condition on l is taken to drop most rows, and keeps all.
        String sql = "SELECT COUNT(l.s), SUM(r.k) FROM big l JOIN big r ON l.id = r.id"
                + " WHERE MOD(l.id, 1) = 0 AND MOD(l.id + 1, 1) = 0 AND MOD(l.id + 2, 1) = 0 AND r.id + 0 < 500";
        long spilled = engines.assertSameWithin(LITTLE, sql);
        long divided = engines.assertSameWithin(LITTLE, sql.replace("< 500", "< 5000000"));

        assertThat(spilled).isPositive().isLessThan(divided / 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PARTITION BY k", "PARTITION BY j", ""})
    void windowsAreTheSame(String partition) {
        String sql = """
                SELECT id, ROW_NUMBER() OVER w, NTILE(7) OVER w, LAG(s, 5000) OVER w, LEAD(j, 3) IGNORE NULLS OVER w,
                  SUM(n) OVER w, MIN(s) OVER (w ROWS BETWEEN 3000 PRECEDING AND 9000 FOLLOWING EXCLUDE CURRENT ROW),
                  NTH_VALUE(s, 4100) OVER w, DENSE_RANK() OVER v, CUME_DIST() OVER v,
                  COUNT(n) OVER (v RANGE BETWEEN 5 PRECEDING AND 1 FOLLOWING), COUNT(DISTINCT k) OVER (%s)
                FROM (SELECT id, s, n, k, CASE WHEN id %% 2 = 0 THEN 7 WHEN id %% 4 = 1 THEN id END j FROM big) r
                WINDOW w AS (%1$s ORDER BY id), v AS (%1$s ORDER BY id / 1000)""".formatted(partition);

        assertThat(engines.assertSameWithin(2 * LITTLE, sql)).isPositive();
        assertThat(engines.assertSameWithin(256 << 20, sql)).isZero();
    }

    @Test
    void whatCanNeverFitIsRefused() {
        assertThatThrownBy(() ->
                        engines.queries().withBudget(16 << 20).run("SELECT LISTAGG(REPEAT(s, 100), ',') FROM big"))
                .hasMessageContainingAll("an aggregation", "16 MB", MemoryBudget.SETTING)
                .hasFieldOrPropertyWithValue("kind", ErrorKind.CONFIGURATION);
    }

    @Test
    void aFullDiskIsTransientAndLeavesNothing(@TempDir Path folder) {
        SpillFolder disk = new SpillFolder(folder, "300 KB");
        Queries queries = engines.queries().with(new MemoryPool(LITTLE)).with(disk);

        assertThatThrownBy(() -> queries.run("SELECT * FROM big ORDER BY s"))
                .hasMessageContainingAll("a sort", "the disk is full", folder.toString(), SpillFolder.LIMIT_SETTING)
                .hasFieldOrPropertyWithValue("kind", ErrorKind.TRANSIENT);
        assertThat(disk.usedBytes()).isZero();
        assertThat(folder).isEmptyDirectory();
    }
}
