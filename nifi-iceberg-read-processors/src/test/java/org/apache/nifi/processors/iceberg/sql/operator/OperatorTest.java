package org.apache.nifi.processors.iceberg.sql.operator;

import static org.apache.nifi.processors.iceberg.testing.Batches.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SideBySide.Resolver.class)
class OperatorTest {
    private final SideBySide engines;

    OperatorTest(SideBySide engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT n, COUNT(*), SUM(id), MIN(s), MAX(k), AVG(k), VAR_POP(id) FROM big GROUP BY n",
                "SELECT s, COUNT(*), SUM(CAST(k AS DOUBLE)) FROM big GROUP BY s",
                "SELECT k, COUNT(DISTINCT s), COUNT(DISTINCT n), SUM(n) FROM big GROUP BY k",
                "SELECT COUNT(DISTINCT s), COUNT(*) FROM big",
                "SELECT MOD(k, 2), s, CAST(MOD(id, 3) AS VARCHAR), COUNT(*), SUM(id) FROM big GROUP BY 1, 2, 3",
                "SELECT MOD(k, 3), COUNT(*), COUNT(n), SUM(n), AVG(id), SUM(CAST(9000000000000000000 - id AS DECIMAL(19, 0))) FROM big GROUP BY 1",
                "SELECT SUM(CAST(id - 9000000000000000000 AS DECIMAL(19, 0))), SUM(n), COUNT(*) FROM big",
                "SELECT NULLIF(big.id / 7, big.id / 49 * 7 + MOD(big.id / 3, 2)), b.s, COUNT(*), SUM(big.n) FROM big JOIN b ON b.id = MOD(big.id / 11, 40) GROUP BY 1, 2",
                "SELECT b.s, COUNT(DISTINCT big.id) FROM big JOIN b ON b.m = big.k WHERE big.id > 9 AND big.n IN (SELECT n FROM big WHERE id < 9000) GROUP BY ROLLUP (b.s)",
                "SELECT id / 3, COUNT(*) FROM big GROUP BY id / 3 HAVING SUM(k) > 2500",
                "SELECT COUNT(*), SUM(c * n), MIN(a) FROM (SELECT n, COUNT(*) c, AVG(k) a FROM big, (VALUES (0), (1), (2)) v(x) GROUP BY n, id / 2 + x) g",
                "SELECT COUNT(*), SUM(l.id - r.id) FROM big l JOIN big r ON l.s = r.s",
                "SELECT COUNT(*), COUNT(l.id), COUNT(r.id) FROM big l FULL JOIN big r ON l.n = r.n AND l.k < r.k",
                "SELECT COUNT(*), SUM(r.k) FROM big l LEFT JOIN big r ON l.id = r.id + 7 AND r.k > 100",
                "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM big WHERE big.k = a.m AND big.id < 9 * a.id)",
                "SELECT id FROM a WHERE m IN (SELECT k * 2 FROM big)",
                "SELECT COUNT(*), SUM(big.id) FROM big JOIN b ON big.k = b.m AND big.s = 'customer ' || CAST(b.id AS VARCHAR)",
                "SELECT COUNT(*), SUM(g.c) FROM (SELECT s, n, COUNT(*) c FROM big GROUP BY s, n) g JOIN (SELECT s, n FROM big WHERE k < 700) r ON g.s = r.s AND g.n = r.n",
                "SELECT COUNT(*) FROM (SELECT s FROM big EXCEPT ALL SELECT s FROM big WHERE k < 500) r",
                "SELECT COUNT(*) FROM (SELECT k / 900 FROM big INTERSECT ALL SELECT k / 800 FROM big) r",
                "SELECT SUM(r * id), MAX(t) FROM (SELECT id, RANK() OVER (PARTITION BY k ORDER BY s) r, SUM(n) OVER (ORDER BY id) t FROM big) w",
            })
    void manyRowsMatchDuckDb(String sql) {
        engines.assertSameWithin(24 << 20, sql);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM big ORDER BY s DESC, n NULLS FIRST, id",
                "SELECT id, s FROM big ORDER BY k, s, id LIMIT 5000 OFFSET 100",
                "SELECT id FROM big ORDER BY id DESC LIMIT 3",
            })
    void manyRowsSortAsInDuckDb(String sql) {
        engines.assertSameOrder(sql);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, e FROM a, UNNEST(a.xs) AS t(e)",
                "SELECT id, e FROM a, UNNEST(a.xs) AS t(e) WHERE e > k",
                "SELECT id, e, o FROM a, UNNEST(a.xs) WITH ORDINALITY AS t(e, o)",
                "SELECT id, e FROM a LEFT JOIN UNNEST(a.xs) AS t(e) ON TRUE",
                "SELECT id, z FROM a LEFT JOIN LATERAL (SELECT COALESCE(e, 5) + a.id AS z FROM UNNEST(a.xs) AS t(e) WHERE e IS DISTINCT FROM 1) r ON TRUE",
                "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM UNNEST(a.xs) AS t(e) WHERE e = a.k)",
                "SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM UNNEST(a.xs) AS t(e) WHERE e = a.k)",
                "SELECT id, (SELECT SUM(e) FROM UNNEST(a.xs) AS t(e)) FROM a",
                "SELECT a.id, b.id FROM a, UNNEST(a.xs) AS t(e), b WHERE b.m = a.m AND b.k = e",
                "SELECT a.id, r.id FROM a, LATERAL (SELECT id FROM b WHERE b.m > a.m ORDER BY b.m, id LIMIT 2) r",
                "SELECT a.id, r.id FROM a LEFT JOIN LATERAL (SELECT id FROM b WHERE b.m > a.m + 30 ORDER BY id LIMIT 1 OFFSET 1) r ON TRUE",
                "SELECT id FROM a WHERE EXISTS (SELECT m FROM b WHERE b.k = a.k INTERSECT SELECT m FROM b WHERE b.m < a.m)",
                "SELECT id, (SELECT COUNT(*) FROM b WHERE b.m < a.m), (SELECT s FROM b WHERE b.id = a.id) FROM a",
                "SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) AS t(p, q)",
                "SELECT UPPER(id || '@AZ[`az{~ '), LOWER(id || '@AZ[`az{~ '), UPPER(id || 'é') FROM a",
                "SELECT k, PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY m), PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY x DESC) FROM a GROUP BY k",
                "SELECT k, REGR_COUNT(x, m), REGR_SXX(x, m), REGR_SYY(x, m), MIN(xs), MAX(st), SUM(f) FROM a GROUP BY k",
                "SELECT k, ANY_VALUE(k), s, ANY_VALUE(s) FROM a GROUP BY k, s",
                "SELECT k, s, COUNT(*) FROM a WHERE id < 0 GROUP BY GROUPING SETS ((k), (s), (), ())",
                "SELECT id, ARRAY_AGG(k) OVER (ORDER BY id ROWS 20 PRECEDING) FROM a",
                "SELECT l.id, r.id FROM a l JOIN b r ON l.xs IS NOT DISTINCT FROM r.xs",
                "SELECT id, COUNT(*) OVER (ORDER BY dt RANGE BETWEEN INTERVAL '30' HOUR PRECEDING AND INTERVAL '2' DAY FOLLOWING) FROM a",
                "SELECT id, COUNT(*) OVER (ORDER BY ts DESC RANGE BETWEEN INTERVAL '1' MONTH PRECEDING AND INTERVAL '2' HOUR FOLLOWING) FROM a",
                "SELECT id, COUNT(*) OVER (ORDER BY d RANGE BETWEEN 0.375 PRECEDING AND 1.5 FOLLOWING) FROM a",
                "SELECT id, COUNT(*) OVER (ORDER BY w RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING) FROM a",
                "SELECT k, ARRAY_AGG(id ORDER BY m DESC, id) FROM a GROUP BY k",
            })
    void matchesDuckDb(String sql) {
        engines.assertSame(sql);
    }

    @Test
    void unnestsMapsStructsAndSeveralListsSideBySide() {
        assertThat(rows("SELECT * FROM UNNEST(MAP['a', 1, 'b', 2])")).containsExactly(row("a", 1), row("b", 2));
        assertThat(rows("SELECT * FROM UNNEST(ARRAY[ROW(1, 'x'), ROW(2, 'y')])"))
                .containsExactly(row(1, "x"), row(2, "y"));
        assertThat(rows("SELECT * FROM UNNEST(ARRAY[1, 2], ARRAY['x']) WITH ORDINALITY"))
                .containsExactly(row(1, "x", 1), row(2, null, 2));
    }

    @Test
    void tiesKeepTheOrderOfTheTable() {
        List<List<Object>> table = rows("SELECT id, k FROM big WHERE k IS NOT NULL");
        List<List<Object>> sorted = table.stream()
                .sorted(Comparator.comparing(row -> (int) row.get(1)))
                .toList();
        assertThat(rows("SELECT id, k FROM big WHERE k IS NOT NULL ORDER BY k")).isEqualTo(sorted);
        assertThat(rows("SELECT id, k FROM big ORDER BY k LIMIT 50 OFFSET 80")).isEqualTo(sorted.subList(80, 130));
        assertThat(rows("SELECT id, k FROM big WHERE k IS NOT NULL LIMIT 9000 OFFSET 25000"))
                .isEqualTo(table.subList(25_000, 34_000));
        assertThat(rows("SELECT ARRAY_AGG(id) FROM big WHERE k IS NOT NULL")
                        .getFirst()
                        .getFirst())
                .isEqualTo(table.stream().map(List::getFirst).toList());
    }

    @Test
    void aLimitOpensOnlyTheFileThatItNeeds() {
        assertThat(engines.queries()
                        .onThreads(4)
                        .run("SELECT * FROM big LIMIT 10")
                        .filesOpened())
                .isEqualTo(1);
    }

    /** The scan drops the key 9 from one file and not from the other, so its group is incomplete. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, 15 / (COUNT(*) - 1) AS v FROM t GROUP BY k",
                "SELECT DISTINCT k, 15 / (COUNT(*) OVER (PARTITION BY k) - 1) AS v FROM t",
            })
    void nothingIsComputedFromGroupsThatAJoinHasThinned(String groups, @TempDir Path folder) {
        Table table = new Warehouse(folder)
                .create("t", new Schema(Types.NestedField.optional(1, "k", Types.IntegerType.get())));
        TableWriter writer = new TableWriter(table);
        for (int file = 0; file < 2; file++) {
            writer.append(Stream.of(1, 1, 1, 1, 1, 1, 1, 1, 9)
                    .map(key -> writer.row(key))
                    .toList());
        }
        String sql = "SELECT v FROM (" + groups + ") g JOIN (SELECT MIN(k) AS k FROM t) w ON g.k = w.k";
        assertThat(Queries.on(table).onThreads(1).column(sql)).containsExactly(1L);
    }

    @Test
    void onlyTheFinalSumCanOverflow() {
        String extremes = " FROM (VALUES (9223372036854775807), (9223372036854775807), (-9223372036854775807)) AS t(v)";
        assertThat(rows("SELECT SUM(v)" + extremes)).containsExactly(row(Long.MAX_VALUE));
        assertThat(rows("SELECT AVG(v)" + extremes + " WHERE v > 0")).containsExactly(row(0x1p63));
        assertFails("SELECT SUM(v)" + extremes + " WHERE v > 0", "overflow");
        String nines = "9".repeat(38);
        assertFails("SELECT SUM(v) FROM (VALUES (" + nines + "), (1)) AS t(v)", "overflow");
    }

    @Test
    void theAverageOfDecimalsIsRoundedOnce() {
        assertThat(rows("SELECT AVG(v), AVG(-v) FROM (VALUES (0.01), (0.01), (0.00)) AS t(v)"))
                .containsExactly(row(new BigDecimal("0.0066666667"), new BigDecimal("-0.0066666667")));
    }

    @Test
    void floatingSumsAndVariancesKeepTheirDigits() {
        assertThat(rows("SELECT SUM(v) FROM (VALUES (1e17), (1e0), (-1e17)) AS t(v)"))
                .containsExactly(row(1.0));
        assertThat(rows("SELECT VAR_SAMP(v) FROM (VALUES (1000000000001), (1000000000002), (1000000000003)) AS t(v)"))
                .containsExactly(row(1.0));
    }

    @Test
    void summarisesValuesInOrder() {
        assertThat(rows("SELECT MODE(v), LISTAGG(v, ','), LISTAGG(v, '-') WITHIN GROUP (ORDER BY v), COUNTIF(v > 'a')"
                        + " FROM (VALUES ('c'), ('b'), (NULL), ('c'), ('a'), ('b')) AS t(v)"))
                .containsExactly(row("b", "c,b,c,a,b", "a-b-b-c-c", 4L));
        assertThat(rows("SELECT MODE(k), PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY k) FROM a WHERE k IS NULL"))
                .containsExactly(row(null, null));
    }

    @Test
    void theMedianOfIntegersIsNotRounded() {
        Object median = rows("SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY v) FROM (VALUES (1), (2)) AS t(v)")
                .getFirst()
                .getFirst();
        assertThat(((Number) median).doubleValue()).isEqualTo(1.5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT (SELECT k FROM b) FROM a | more than one row
            SELECT NTILE(0) OVER (ORDER BY id) FROM a | NTILE
            SELECT COLLECT(k) FROM a | COLLECT
            SELECT ARRAY_AGG(DISTINCT k ORDER BY id) FROM a | DISTINCT
            SELECT CAST(k AS VARIANT) v FROM a ORDER BY v | VARIANT
            """)
    void namesWhatItCannotDo(String sql, String cause) {
        assertFails(sql, cause);
    }

    private List<List<Object>> rows(String sql) {
        return engines.queries().onThreads(3).run(sql).rows();
    }

    private void assertFails(String sql, String cause) {
        assertThatThrownBy(() -> rows(sql))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining(cause);
    }
}
