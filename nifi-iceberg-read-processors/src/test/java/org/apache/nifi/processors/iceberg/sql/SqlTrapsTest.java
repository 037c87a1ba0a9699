package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries to which Calcite's defaults give a wrong answer. */
class SqlTrapsTest {
    private SqlTables tables;
    private Queries queries;

    @BeforeEach
    void createWarehouse(@TempDir Path folder) {
        tables = new SqlTables(folder);
        queries = tables.queries();
    }

    @Test
    void integersNeverWrap() {
        tables.of("t", "int", Integer.MAX_VALUE, Integer.MAX_VALUE);
        assertThat(queries.rows("SELECT SUM(x), AVG(x) FROM t")).containsExactly(List.of(4294967294L, 2147483647.0));
        assertThatThrownBy(() -> queries.run("SELECT x + 1 FROM t")).isInstanceOf(IcebergReadException.class);
    }

    @Test
    void literalsKeepEveryCharacterAndDigit() {
        tables.of("names", "string", "東京", "Tokyo");
        String wide = "1234567890123456789012345678901234.5678";
        tables.of(
                "amounts", "decimal(38,4)", new BigDecimal("0.0100"), new BigDecimal("10.5000"), new BigDecimal(wide));
        assertThat(queries.column("SELECT id FROM names WHERE x = '東京'")).containsExactly(1);
        assertThat(queries.column("SELECT id FROM amounts WHERE x = 0.01")).containsExactly(1);
        assertThat(queries.column("SELECT id FROM amounts WHERE x = " + wide)).containsExactly(3);
        assertThat(queries.column("SELECT SUM(x) FROM amounts WHERE id < 3"))
                .containsExactly(new BigDecimal("10.5100"));
    }

    @Test
    void stringsAreNeverPadded() {
        assertThat(queries.column("SELECT CASE WHEN v = 1 THEN 'low' ELSE 'higher' END FROM (VALUES 1, 2) AS t (v)"))
                .containsExactly("low", "higher");
        assertThat(queries.column("VALUES 'a', 'abc'")).containsExactly("a", "abc");
        assertThat(queries.column("SELECT 'a' UNION ALL SELECT 'abc'")).containsExactly("a", "abc");
    }

    @Test
    void microsecondsStayApart() {
        LocalDateTime first = LocalDateTime.parse("2024-03-10T02:30:00.123456");
        tables.of("t", "timestamp", first.plusNanos(1_000), first, first);
        long micros = DateTimeUtil.microsFromTimestamp(first);
        assertThat(queries.rows("SELECT x, COUNT(*) FROM t GROUP BY x ORDER BY x"))
                .containsExactly(List.of(micros, 2L), List.of(micros + 1, 1L));
        assertThat(queries.column("SELECT id FROM t WHERE x > TIMESTAMP '2024-03-10 02:30:00.123456'"))
                .containsExactly(1);
    }

    @Test
    void valuesStayUnderTheirNames() {
        Table table = tables.warehouse.create("t", SqlTables.schema("a", "int", "b", "long", "c", "string"));
        new TableWriter(table).append(new TableWriter(table).row(1, 10, 20L, "c"));
        assertThat(queries.rows("SELECT a, c, b FROM t")).containsExactly(List.of(10, "c", 20L));
        assertThat(queries.rows("SELECT a, b FROM t UNION ALL SELECT b, a FROM t"))
                .containsExactly(List.of(10L, 20L), List.of(20L, 10L));
    }

    @Test
    void nullsSortLastInBothDirections() {
        tables.of("t", "double", null, 1.0, Double.NaN);
        assertThat(queries.column("SELECT id FROM t ORDER BY x")).containsExactly(2, 3, 1);
        assertThat(queries.column("SELECT id FROM t ORDER BY x DESC")).containsExactly(3, 2, 1);
        assertThat(queries.column("SELECT id FROM t ORDER BY x DESC NULLS FIRST LIMIT 2"))
                .containsExactly(1, 3);
        assertThat(queries.rows(
                        "SELECT ARRAY_AGG(id ORDER BY x DESC), LISTAGG(CAST(id AS VARCHAR), ',') WITHIN GROUP (ORDER BY x DESC),"
                                + " PERCENTILE_DISC(0) WITHIN GROUP (ORDER BY id DESC) FROM t"))
                .containsExactly(List.of(List.of(3, 2, 1), "3,2,1", 3));
        assertThat(queries.column("SELECT ROW_NUMBER() OVER (ORDER BY x DESC) FROM t ORDER BY id"))
                .containsExactly(3L, 2L, 1L);
    }

    @Test
    void aTopListKeepsOnlyItsRows() {
        tables.of("t", "long", LongStream.range(0, 300_000).boxed().toArray());
        queries.with(new MemoryPool(1 << 20));
        Queries.Answer top = queries.run("SELECT x FROM t ORDER BY x DESC LIMIT 2");
        assertThat(top.rows()).containsExactly(List.of(299_999L), List.of(299_998L));
        assertThat(top.bytesSpilled()).isZero();
        assertThat(queries.run("SELECT x FROM t ORDER BY x DESC").bytesSpilled())
                .isPositive();
    }

    @Test
    void aGuardRunsBeforeWhatItGuards() {
        tables.of("t", "int", 5, 0);
        assertThat(queries.column("SELECT id FROM (SELECT id, 10 / x AS r FROM t WHERE x <> 0) WHERE r > 1"))
                .containsExactly(1);
        assertThat(queries.column("SELECT id FROM t WHERE x <> 0 AND 10 / x > 1"))
                .containsExactly(1);
        assertThatThrownBy(() -> queries.run("SELECT 10 / x FROM t")).hasMessageContaining("zero");
    }

    @Test
    void aRandomValueIsDrawnOnceForEachRow() {
        tables.of("t", "int", IntStream.range(0, 1_000).boxed().toArray());
        assertThat(queries.run("SELECT id FROM t WHERE RAND() < 0.5").rows()).hasSizeBetween(1, 999);
        assertThat(queries.run("SELECT r FROM (SELECT RAND() AS r FROM t) WHERE r < 0.5")
                        .rows())
                .allMatch(row -> (Double) row.getFirst() < 0.5);
    }

    @Test
    void functionsOfARequiredColumnCanBeNull() {
        tables.of("t", "int", 1, 1, 2);
        assertThat(queries.column("SELECT x FROM t GROUP BY x HAVING VAR_SAMP(id) IS NOT NULL"))
                .containsExactly(1);
        String others = "(id) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW)";
        for (String value : List.of(
                "NTH_VALUE(id, 2) OVER (ORDER BY id)",
                "SUM" + others,
                "MIN" + others + " + 1",
                "FIRST_VALUE" + others)) {
            assertThat(queries.column("SELECT id FROM (SELECT id, " + value + " AS n FROM t) WHERE n IS NOT NULL"))
                    .as(value)
                    .containsExactlyInAnyOrder(2, 3);
            assertThat(queries.column("SELECT " + value + " IS NULL FROM t ORDER BY id"))
                    .as(value)
                    .containsExactly(true, false, false);
            assertThat(queries.column("SELECT id FROM t WHERE id NOT IN (SELECT " + value + " FROM t)"))
                    .as(value)
                    .isEmpty();
        }
    }

    @Test
    void groupByMeansTheColumnBeforeTheAlias() {
        tables.of("t", "int", 10, 11, 20);
        assertThat(queries.column("SELECT x / 10 AS x FROM t GROUP BY x")).containsExactlyInAnyOrder(1, 1, 2);
        assertThat(queries.column("SELECT x / 10 AS x FROM t GROUP BY x HAVING x > 10"))
                .containsExactlyInAnyOrder(1, 2);
        assertThat(queries.column("SELECT x / 10 AS tens FROM t GROUP BY tens HAVING tens < 2"))
                .containsExactly(1);
        assertThat(queries.column("SELECT SUM(x) AS x FROM t HAVING SUM(x) > 40"))
                .containsExactly(41L);
        assertThat(queries.column("SELECT -x AS x FROM t ORDER BY x")).containsExactly(-20, -11, -10);
    }
}
