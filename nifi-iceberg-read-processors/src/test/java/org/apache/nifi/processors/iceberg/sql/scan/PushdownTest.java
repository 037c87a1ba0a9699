package org.apache.nifi.processors.iceberg.sql.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.sql.context.QueryParameter;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How much is read. That the rows are right is checked on the way, against the same query without pushdown. */
class PushdownTest {
    private static final OffsetDateTime MIDNIGHT = OffsetDateTime.parse("2026-03-15T00:00Z");

    private SqlTables tables;
    private Queries queries;

    @BeforeEach
    void createWarehouse(@TempDir Path folder) {
        tables = new SqlTables(folder);
        queries = tables.queries();
    }

    /** Each file has one row, so the ids are also the files that had to be read. */
    private void assertReadsOnly(String table, String condition, Object... ids) {
        String sql = "SELECT id FROM " + table + " WHERE " + condition;
        assertThat(queries.column(sql)).as(condition).containsExactlyInAnyOrder(ids);
        assertThat(queries.run(sql).scans().getFirst().metrics().resultDataFiles())
                .as(condition)
                .isEqualTo(ids.length);
    }

    @Test
    void comparisonsPruneByStatistics() {
        tables.spread("t", "int", spec -> spec, 1, 2, 3, null);
        assertReadsOnly("t", "x = 2", 2);
        assertReadsOnly("t", "x <> 2", 1, 3);
        assertReadsOnly("t", "2 > x", 1);
        assertReadsOnly("t", "x >= 1.5", 2, 3);
        assertReadsOnly("t", "x = 1.5");
        assertReadsOnly("t", "x > 2.5e0", 3);
        assertReadsOnly("t", "x < 3000000000", 1, 2, 3);
        assertReadsOnly("t", "x NOT BETWEEN 2 AND 3 OR x IS NULL", 1, 4);
        assertReadsOnly("t", "x NOT IN (1, 3)", 2);
        assertReadsOnly("t", "(x > 1) IS NOT TRUE", 1, 4);
        assertReadsOnly("t", "x > 2 AND MOD(x, 2) = 1", 3);
        assertReadsOnly(
                "t",
                "x IN (" + IntStream.range(3, 1_000).mapToObj(String::valueOf).collect(Collectors.joining(",")) + ")",
                3);
    }

    @Test
    void whatCannotBePushedStaysAResidual() {
        tables.spread("t", "string", spec -> spec, "aa", "DL");
        Queries.Answer answer = queries.run("SELECT id FROM t WHERE UPPER(x) = 'AA' OR id = 7");
        assertThat(answer.rows()).containsExactly(List.of(1));
        assertThat(answer.scans().getFirst().pruning()).isEqualTo(Expressions.alwaysTrue());
    }

    @Test
    void timeConditionsPruneDayPartitions() {
        tables.spread(
                "t",
                "timestamptz",
                spec -> spec.day("x"),
                MIDNIGHT.minusYears(1),
                MIDNIGHT.minusMonths(1),
                MIDNIGHT.minusNanos(1_000),
                MIDNIGHT);
        assertReadsOnly("t", "CAST(x AS DATE) = DATE '2026-03-14'", 3);
        assertReadsOnly("t", "CAST(x AS DATE) > '2026-03-14'", 4);
        assertReadsOnly("t", "x >= CURRENT_DATE - INTERVAL '1' DAY", 3, 4);
        assertReadsOnly("t", "x < CURRENT_TIMESTAMP - INTERVAL '2' MONTH", 1);
        assertReadsOnly("t", "x >= '2026-03-15 00:00:00'", 4);
        assertReadsOnly("t", "YEAR(x) = 2025", 1);
        assertReadsOnly("t", "DATE_TRUNC('month', x) = DATE '2026-02-01'", 2);
        queries.at(ZoneId.of("Asia/Tokyo"), Queries.NOW);
        assertReadsOnly("t", "CAST(x AS DATE) = CURRENT_DATE", 3, 4);
    }

    @Test
    void bucketsAndTruncationPrune() {
        tables.spread("words", "string", spec -> spec.truncate("x", 2), "apple", "banana", "a%b");
        assertReadsOnly("words", "x LIKE 'ban%'", 2);
        assertReadsOnly("words", "x LIKE 'a!%%' ESCAPE '!'", 3);
        assertReadsOnly("words", "x NOT LIKE 'a%'", 2);
        assertReadsOnly("words", "STARTS_WITH(x, 'ap')", 1);
        tables.spread("keys", "uuid", spec -> spec.bucket("x", 1_000), new UUID(0, 1), new UUID(-1, -1));
        assertReadsOnly("keys", "x = 'ffffffff-ffff-ffff-ffff-ffffffffffff'", 2);
        tables.spread("numbers", "long", spec -> spec.bucket("x", 1_000), 1L, 2L, 3L);
        assertReadsOnly("numbers", "x IN (1, 3)", 1, 3);
    }

    @Test
    void everyTypePrunes() {
        LocalDateTime noon = LocalDateTime.parse("2026-01-01T12:00:00");
        tables.spread("nanos", "timestamp_ns", spec -> spec, noon.minusNanos(1), noon.plusNanos(1));
        assertReadsOnly("nanos", "x > TIMESTAMP '2026-01-01 12:00:00'", 2);
        assertReadsOnly(
                "nanos", "x IN (TIMESTAMP '2026-01-01 12:00:00.000000001', TIMESTAMP '1999-01-01 00:00:00')", 2);
        tables.spread("flags", "boolean", spec -> spec, true, false, null);
        assertReadsOnly("flags", "NOT x", 2);
        tables.spread("floats", "float", spec -> spec, 0.1f, 2f, Float.NaN);
        assertReadsOnly("floats", "x = 0.1", 1);
        assertReadsOnly("floats", "x > 1e0", 2, 3);
        tables.spread("times", "time", spec -> spec, LocalTime.NOON, LocalTime.MIDNIGHT);
        assertReadsOnly("times", "x > TIME '11:00:00'", 1);
        tables.spread("fixed", "fixed[1]", spec -> spec, new byte[] {1}, new byte[] {-1});
        assertReadsOnly("fixed", "x > X'7f'", 2);
        assertThat(queries.column("SELECT id FROM fixed WHERE x > X'0100'")).containsExactly(2);
    }

    @Test
    void parametersPrune() {
        tables.spread("t", "date", spec -> spec.month("x"), LocalDate.of(2026, 1, 5), LocalDate.of(2026, 2, 5));
        queries.with(new QueryParameter(null, "2026-02-05", null));
        assertReadsOnly("t", "x = ?", 2);
        queries.with(new QueryParameter(Types.DATE, null, null), new QueryParameter(null, "2026-01-31", null));
        assertReadsOnly("t", "x = ? OR x <= ?", 1);
    }

    @Test
    void conditionsReachScansThroughJoinsAndSubqueries() {
        tables.spread("a", "int", spec -> spec, 1, 2, 3);
        tables.spread("b", "int", spec -> spec, 1, 2, 3);
        for (String sql : List.of(
                "SELECT * FROM a JOIN b ON a.x = b.x WHERE a.x = 2",
                "SELECT * FROM a LEFT JOIN b ON a.x = b.x WHERE a.x = 2",
                "SELECT * FROM a FULL JOIN b ON a.x = b.x WHERE a.x = 2 AND b.id > 0",
                "SELECT * FROM a, b WHERE a.id = b.id AND a.x = 2 AND b.x = 2 OR a.id = b.id AND a.x = 8 AND b.x = 9",
                "SELECT * FROM (SELECT x FROM a GROUP BY x UNION SELECT x FROM b) WHERE x = 2")) {
            assertThat(queries.rows(sql)).hasSize(1);
            assertThat(queries.run(sql).scans())
                    .as(sql)
                    .extracting(scan -> scan.metrics().resultDataFiles())
                    .containsExactly(1L, 1L);
        }
    }

    @Test
    void theKeysOfAJoinPruneItsOtherSide() {
        tables.spread(
                "facts",
                "int",
                spec -> spec.identity("x"),
                IntStream.range(0, 12).boxed().toArray());
        tables.of("wanted", "int", 3, 9);
        Queries.Answer answer = queries.run("SELECT facts.id FROM facts JOIN wanted ON facts.x = wanted.x");
        assertThat(answer.rows()).containsExactlyInAnyOrder(List.of(4), List.of(10));
        assertThat(answer.filesOpened()).isEqualTo(3);
    }

    @Test
    void limitStopsTheScan() {
        tables.spread("t", "int", spec -> spec, IntStream.range(0, 12).boxed().toArray());
        Queries.Answer answer = queries.onThreads(1).run("SELECT x FROM t LIMIT 2");
        assertThat(answer.rows()).hasSize(2);
        assertThat(answer.filesOpened()).isEqualTo(2);
    }

    private void assertFromMetadata(boolean expected, String sql, Object... row) {
        assertThat(queries.rows(sql)).as(sql).containsExactly(Arrays.asList(row));
        assertThat(queries.run(sql).filesOpened() == 0)
                .as("%s opens no file", sql)
                .isEqualTo(expected);
    }

    @Test
    void countsAndBoundsComeFromMetadata() {
        Table table = tables.of("t", "long", 5L, null, 7L);
        SqlTables.append(table, 4, -1L, 2L);
        SqlTables.append(table, 6, new Object[] {null});
        assertFromMetadata(true, "SELECT COUNT(*), COUNT(x), MAX(id) FROM t", 6L, 4L, 6);
        assertFromMetadata(true, "SELECT COUNT(1) FROM t WHERE id BETWEEN 4 AND 6", 3L);
        assertFromMetadata(false, "SELECT MIN(x), MAX(x), MAX(id) - MIN(id) FROM t", -1L, 7L, 5);
        assertThat(queries.run("SELECT MAX(x) FROM t").filesOpened()).isOne();
        assertFromMetadata(true, "SELECT COUNT(*), MAX(x) FROM t WHERE id > 6", 0L, null);
        assertFromMetadata(false, "SELECT COUNT(*) FROM t WHERE id > 4", 2L);
        assertFromMetadata(false, "SELECT COUNT(*) FROM t WHERE x > 4", 2L);
        assertFromMetadata(false, "SELECT COUNT(DISTINCT x), MIN(x) FROM t", 4L, -1L);
        assertFromMetadata(false, "SELECT MAX(-x) FROM t", 1L);
    }

    @Test
    void metadataAnswersNothingThatItCannotProve() {
        tables.of("words", "string", "a value that is longer than its bound");
        assertFromMetadata(false, "SELECT MAX(x) FROM words", "a value that is longer than its bound");
        tables.of("doubles", "double", 1.0, Double.NaN);
        assertFromMetadata(false, "SELECT MAX(x) FROM doubles", Double.NaN);
        Table table = tables.spread("deleted", "int", spec -> spec, 1);
        table.newRowDelta()
                .addDeletes(new TableWriter(table).positionDeletes(SqlTables.append(table, 2, 2, 9), 1))
                .commit();
        assertFromMetadata(true, "SELECT COUNT(*) FROM deleted", 2L);
        assertFromMetadata(false, "SELECT MAX(x) FROM deleted", 2);
        Schema keys = table.schema().select("id");
        table.newRowDelta()
                .addDeletes(new TableWriter(table)
                        .equalityDeletes(keys, null, List.of(TableWriter.record(keys.asStruct(), 1))))
                .commit();
        assertFromMetadata(false, "SELECT COUNT(*) FROM deleted", 1L);
    }
}
