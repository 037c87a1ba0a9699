package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.memory.MemoryPool;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes, metadata columns and tables, DESCRIBE, EXPLAIN and samples. */
class TableInspectionTest {
    private static Queries queries;
    private static Table table;
    private static List<Long> snapshots;
    private static DataFile first;

    /** Rows 1 to 3, then 4 and 5, and then 2 is deleted. */
    @BeforeAll
    static void createTables(@TempDir Path folder) {
        SqlTables tables = new SqlTables(folder);
        Schema schema = SqlTables.schema("x", "string");
        table = tables.warehouse.create(
                "t",
                schema,
                PartitionSpec.builderFor(schema).truncate("id", 4).build(),
                Map.of("format-version", "3", "owner", "me"));
        first = SqlTables.append(table, 1, "a", "b", "c");
        table.manageSnapshots()
                .createTag("start", table.currentSnapshot().snapshotId())
                .commit();
        SqlTables.append(table, 4, "d", "e");
        table.newRowDelta()
                .addDeletes(new TableWriter(table).positionDeletes(first, 1))
                .commit();
        snapshots = table.history().stream().map(HistoryEntry::snapshotId).toList();
        tables.of("many", "int", IntStream.range(0, 2000).boxed().toArray());
        queries = tables.queries();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '#', textBlock = """
            SELECT id, _change_type FROM CHANGES('t', $1, $2) => [4, INSERT], [5, INSERT]
            SELECT x, _change_type FROM TABLE(CHANGES('db.t', 'start')) c WHERE c.id < 5 => [b, DELETE], [d, INSERT]
            SELECT COUNT(*), COUNT(DISTINCT _commit_snapshot_id) FROM CHANGES('t') => [6, 3]
            SELECT COUNT(*) FROM CHANGES('t', NULL, 'start') => [3]
            SELECT COUNT(*) FROM CHANGES('t', TIMESTAMP '2000-01-01', TIMESTAMP '2999-01-01') => [6]
            SELECT COUNT(*) FROM CHANGES('t', $3) => [0]
            SELECT id FROM db.t.changes WHERE _change_type = 'DELETE' => [2]
            SELECT id, _pos, _row_id, _last_updated_sequence_number, _spec_id, _partition.id_trunc FROM t WHERE id IN (3, 5) => [3, 2, 2, 1, 0, 0], [5, 1, 4, 2, 0, 4]
            SELECT * FROM t WHERE _POS = 0 => [1, a], [4, d]
            SELECT a.*, b._pos FROM t a JOIN t b USING (id) WHERE a.id = 5 => [5, e, 1]
            SELECT COUNT(*) FROM t JOIN t.files f ON _file = f.file_path => [4]
            SELECT COUNT(DISTINCT "$path") FROM t => [2]
            SELECT pos FROM "t$position_deletes" => [1]
            SELECT COUNT(*) FROM t.entries => [3]
            SELECT COUNT(*) > 1 FROM t.metadata_log_entries => [true]
            SELECT COUNT(*) FROM t.all_data_files => [2]
            SELECT COUNT(DISTINCT file_path) FROM t.all_files => [3]
            SELECT COUNT(*) FROM t.all_delete_files => [1]
            SELECT COUNT(*) FROM t.all_manifests => [6]
            SELECT COUNT(*) >= 3 FROM t.all_entries => [true]
            SELECT value FROM "t$properties" WHERE key = 'owner' => [me]
            SELECT COUNT(*) FROM lake.db.t JOIN lake.db.t.snapshots ON TRUE => [12]
            SELECT BUCKET(16, 34), SYSTEM.BUCKET(100, 'iceberg'), BUCKET(DATE '2017-11-16', 10), TRUNCATE(10, id - 2), SYSTEM.TRUNCATE(3, 'iceberg') FROM t WHERE id = 1 => [3, 89, 6, -10, ice]
            DESCRIBE t => [id, int, false, null], [x, string, true, null]
            DESC SELECT [id] AS ids FROM t => [ids, list<int>, true, null]
            SHOW COLUMNS FROM db.many => [id, int, false, null], [x, int, true, null]
            """)
    void gives(String sql, String rows) {
        assertThat(queries.rows(withSnapshots(sql)).stream()
                        .map(List::toString)
                        .sorted()
                        .collect(Collectors.joining(", ")))
                .isEqualTo(rows);
    }

    private static String withSnapshots(String sql) {
        return Pattern.compile("\\$(\\d)")
                .matcher(sql)
                .replaceAll(number ->
                        snapshots.get(Integer.parseInt(number.group(1)) - 1).toString());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '#', textBlock = """
            SELECT * FROM CHANGES('t', $2, $1) => later than their end
            SELECT * FROM CHANGES('t', 12345) => 12345
            SELECT * FROM CHANGES('t', 'nowhere') => nowhere
            SELECT * FROM TABLE_CHANGES('t', 1) => Write CHANGES(
            SELECT * FROM one.db.t, two.db.many => two catalogs
            SELECT _pos FROM t NATURAL JOIN many => takes a subquery
            """)
    void refuses(String sql, String cause) {
        assertThatThrownBy(() -> queries.run(withSnapshots(sql))).hasMessageContaining(cause);
    }

    @Test
    void explainShowsWhatIsPushedAndReadsNoFile() {
        Queries.Answer plan =
                queries.run("EXPLAIN SELECT x, COUNT(*) FROM t WHERE id > 3 AND UPPER(x) = 'D' GROUP BY x");

        assertThat(plan.names()).containsExactly("step", "detail", "files", "skipped_files");
        assertThat(plan.filesOpened()).isZero();
        assertThat(plan.rows())
                .extracting(row -> row.getFirst().toString().strip())
                .contains("Aggregate")
                .endsWith("Scan t");
        assertThat(plan.rows().getLast().get(1).toString())
                .contains("reads x", "UPPER(x) = 'D'", "skips files by", "> 3");
        assertThat(plan.rows().getLast().get(2)).isEqualTo(1L);
    }

    @Test
    void explainAnalyzeMeasuresEachStep() {
        SqlQuery query = SqlQuery.parse("EXPLAIN ANALYZE SELECT x % 700, COUNT(*) FROM many GROUP BY 1 ORDER BY 1");
        Queries.Answer ample = queries.run(query, true);
        List<Object> grouping = step(ample, "Aggregate");

        assertThat(ample.names()).endsWith("rows", "milliseconds", "memory_bytes", "spilled_bytes");
        assertThat(step(ample, "Scan many").get(4)).isEqualTo(2000L);
        assertThat(grouping.get(4)).isEqualTo(700L);
        assertThat((Double) grouping.get(5)).isPositive();
        assertThat((Long) grouping.get(6)).isPositive();
        assertThat(grouping.get(7)).isEqualTo(0L);
        assertThat((Long) step(queries.run(query, true, new MemoryPool(0)), "Sort")
                        .get(7))
                .isPositive();
    }

    private static List<Object> step(Queries.Answer plan, String name) {
        return plan.rows().stream()
                .filter(row -> row.getFirst().toString().strip().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aSeedGivesTheSameSampleEachTime() {
        String sample = "SELECT * FROM many TABLESAMPLE BERNOULLI (25) REPEATABLE (%d)";

        assertThat(queries.rows(sample.formatted(1)))
                .hasSizeBetween(350, 650)
                .allMatch(row -> row.size() == 2)
                .isNotEqualTo(queries.rows(sample.formatted(2)));
        assertThat(queries.run("SELECT id FROM many TABLESAMPLE (25 PERCENT)").rows())
                .hasSizeBetween(350, 650);
    }

    @Test
    void aRecursionStopsWhenItIsToldTo() {
        AtomicInteger checks = new AtomicInteger();
        Cancellation stop = () -> {
            if (checks.incrementAndGet() > 2000) {
                throw new CancellationException();
            }
        };

        assertThatThrownBy(() -> Queries.on(table)
                        .with(stop)
                        .run("WITH RECURSIVE c (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT MAX(x) FROM c"))
                .isInstanceOf(CancellationException.class);
    }
}
