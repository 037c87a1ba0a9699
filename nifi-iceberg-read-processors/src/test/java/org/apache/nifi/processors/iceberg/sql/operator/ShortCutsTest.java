package org.apache.nifi.processors.iceberg.sql.operator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows and subqueries that the planner answers with less work than their text asks for. */
@ExtendWith(SideBySide.Resolver.class)
class ShortCutsTest {
    private final SideBySide engines;

    ShortCutsTest(SideBySide engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            big | ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC, id) | r = 1
            big | ROW_NUMBER() OVER (PARTITION BY k ORDER BY n NULLS FIRST, id DESC) | r <= 30
            big | ROW_NUMBER() OVER (PARTITION BY s ORDER BY id DESC) | 3 > r AND k > 500
            big | ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) | MOD(id, 2) = 1 AND id <= 120 AND r = 1
            big | ROW_NUMBER() OVER (ORDER BY n DESC, id) | r BETWEEN 5 AND 100
            big | RANK() OVER (PARTITION BY MOD(id, 7) ORDER BY k) | r < 40
            big | RANK() OVER (PARTITION BY MOD(id, 7), k ORDER BY n DESC NULLS FIRST) | r = 2
            a   | RANK() OVER (PARTITION BY k ORDER BY n) | r <= 4
            a   | RANK() OVER (PARTITION BY k ORDER BY n DESC) | r <= 4
            a   | RANK() OVER (PARTITION BY f ORDER BY n DESC NULLS FIRST) | r <= 5
            a   | RANK() OVER (PARTITION BY s ORDER BY f DESC) | r <= 3
            a   | ROW_NUMBER() OVER (PARTITION BY w, flag ORDER BY ts, id) | r = 1
            """)
    void rowsBeyondTheWantedRanksAreNotSorted(String table, String rank, String condition) {
        String sql = "SELECT id, r FROM (SELECT *, %s AS r FROM %s) w WHERE %s".formatted(rank, table, condition);

        engines.assertSame(sql);
        assertThat(rowsOf("Rank limit", sql)).isLessThan(rowsOf("Scan", sql));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROW_NUMBER() OVER w AS r | r > 2
            ROW_NUMBER() OVER w AS r | 2 <= r
            ROW_NUMBER() OVER w AS r | r = 1 OR m = 3
            ROW_NUMBER() OVER w AS r | m = 3
            ROW_NUMBER() OVER w AS r | r <= m
            5 - ROW_NUMBER() OVER w AS r | r <= 1
            DENSE_RANK() OVER (PARTITION BY k ORDER BY dt) AS r | r <= 3
            ROW_NUMBER() OVER w AS r, LEAD(id) OVER w AS later | r = 1
            ROW_NUMBER() OVER w AS r, RANK() OVER (ORDER BY x) AS other | r = 1
            """)
    void laterRowsStayWhereTheyCanMatter(String columns, String condition) {
        String sql = "SELECT * FROM (SELECT id, m, %s FROM a WINDOW w AS (PARTITION BY k ORDER BY d, id)) r WHERE %s"
                .formatted(columns, condition);

        engines.assertSame(sql);
        assertThat(steps(sql)).contains("Window").doesNotContain("Rank limit");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, SUM(d) OVER (PARTITION BY k), AVG(m) OVER (PARTITION BY k), COUNT(*) OVER () FROM a",
                "SELECT id, MIN(s) OVER (PARTITION BY f), MAX(w) OVER (PARTITION BY s, flag) FROM a WHERE m > 9",
                "SELECT id, COUNT(DISTINCT m) OVER (PARTITION BY MOD(m, 3)), COUNT(n) OVER (PARTITION BY xs) FROM a",
                "SELECT id, m - SUM(m) OVER (PARTITION BY w ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM a",
                "SELECT id, SUM(m) FILTER (WHERE flag) OVER (PARTITION BY st) FROM a",
                "SELECT id, SUM(m) OVER () FROM a WHERE id < 0",
                "SELECT t, SUM(r.st.p) OVER (PARTITION BY r.st.q), r.st FROM a r",
                "SELECT w.id, total FROM (SELECT id, k, SUM(m) OVER (PARTITION BY k) total FROM a) w JOIN b ON b.m = w.id AND b.k = w.k",
                "SELECT SUM(c * id) FROM (SELECT id, COUNT(*) OVER (PARTITION BY s) c FROM big) w WHERE id > 500",
            })
    void totalsOfWholePartitionsNeedNoSort(String sql) {
        engines.assertSame(sql);
        assertThat(steps(sql)).doesNotContain("Window");
    }

    @Test
    void partitionsThatNoJoinCanCompareAreSorted() {
        assertThat(engines.queries().rows("SELECT DISTINCT COUNT(*) OVER (PARTITION BY MAP['k', MOD(id, 2)]) FROM a"))
                .containsExactly(List.of(105L));
    }

    @Test
    void aTotalThatNobodyReadsIsNotComputed() {
        assertThat(steps("SELECT id FROM (SELECT id, SUM(m) OVER (PARTITION BY CAST(s AS INT)) FROM a)"))
                .containsExactly("Scan a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OVER (PARTITION BY k)", "OVER (PARTITION BY k ORDER BY k)", "FILTER (WHERE flag) OVER ()"})
    void anApproximateCountInAWindowCountsDistinctValues(String window) {
        assertThat(engines.queries().rows("SELECT id, APPROX_COUNT_DISTINCT(m) %s FROM a".formatted(window)))
                .containsExactlyInAnyOrderElementsOf(
                        engines.queries().rows("SELECT id, COUNT(DISTINCT m) %s FROM a".formatted(window)));
    }

    @Test
    void rowsThatDifferBetweenTwoScansAreReadOnce() {
        assertThat(engines.queries()
                        .run("SELECT MIN(c) = COUNT(*) FROM (SELECT COUNT(*) OVER () c FROM big WHERE RAND() < 0.5) w")
                        .rows())
                .containsExactly(List.of(true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"m IS NOT NULL", "TRUE", "m IS NULL", "id < 0", "m > 30 AND flag"})
    void notInOfAScanNeedsNoGroups(String values) {
        for (String operand : List.of("m", "k + 1", "COALESCE(m, 1)", "d")) {
            String sql = "SELECT id FROM a WHERE %s NOT IN (SELECT m FROM b WHERE %s)".formatted(operand, values);

            engines.assertSame(sql);
            assertThat(steps(sql)).doesNotContain("Aggregate");
        }
    }

    private List<String> steps(String sql) {
        return engines.queries().run("EXPLAIN " + sql).rows().stream()
                .map(row -> row.getFirst().toString().strip())
                .toList();
    }

    private long rowsOf(String step, String sql) {
        return engines.queries().run("EXPLAIN ANALYZE " + sql).rows().stream()
                .filter(row -> row.getFirst().toString().strip().startsWith(step))
                .mapToLong(row -> (long) row.get(4))
                .findFirst()
                .orElseThrow();
    }
}
