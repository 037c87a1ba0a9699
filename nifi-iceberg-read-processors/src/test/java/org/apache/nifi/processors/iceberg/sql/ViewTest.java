package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.Views;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Trino's views, and what is refused. {@link SparkSqlTest} compares Spark's with Spark. */
class ViewTest {
    private static Table table;

    @BeforeAll
    static void createTable(@TempDir Path folder) {
        table = OtherEnginesTest.createTable(new Warehouse(folder));
    }

    private static List<Object> column(String dialect, String sql) {
        return Views.queries(table, dialect, sql, List.of("string")).column("SELECT c1 FROM v");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '#', textBlock = """
            7 / 2 => 3
            amt / 4 => 2.64
            AVG(amt) => 5.03
            ARRAY[10, 20][id] => 10
            CAST(2.5e0 AS INTEGER) => 3
            DATE_DIFF('month', DATE '2025-12-31', d) => 1
            CONCAT(s, NULL) IS NULL => true
            DAY_OF_WEEK(d) => 6
            "s" => a_bc1
            """)
    void trinosViewHasTrinosMeaning(String expression, String value) {
        assertThat(column(
                        "trino",
                        "SELECT " + expression + " FROM t WHERE id = 1"
                                + (expression.startsWith("AVG") ? " OR id = 2" : "")))
                .containsExactly(value);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '#', textBlock = """
            spark => SELECT HASH(id) FROM t => it uses HASH
            spark => SELECT CAST(ts AS STRING) FROM t => prints differently
            spark => SELECT id, n FROM t => no longer those of its schema
            spark => SELECT c1 FROM v => made of itself
            trino => SELECT GREATEST(id, n) FROM t => it uses GREATEST
            trino => SELECT id FROM gone => No table [db, gone]
            flink => SELECT id FROM t => written for [flink]
            """)
    void whatCouldMeanSomethingElseIsRefusedByName(String dialect, String sql, String cause) {
        assertThatThrownBy(() -> column(dialect, sql))
                .hasMessageContaining("view v")
                .hasMessageContaining(cause);
    }

    @Test
    void aViewJoinsTablesAndTakesConditionsDown() {
        Queries queries = Views.queries(
                table, "spark", "WITH c AS (SELECT * FROM db.t) SELECT id, n / 2 FROM c", List.of("long", "double"));

        assertThat(queries.rows("SELECT v.c1, c2, s FROM v JOIN t ON t.id = c1 WHERE c1 = 1"))
                .containsExactly(List.of(1L, 2.5, "a_bc1"));
        assertThat(queries.run("SELECT * FROM v WHERE c1 > 9").filesOpened()).isZero();
        assertThat(queries.rows("DESCRIBE v")).extracting(row -> row.get(1)).containsExactly("long", "double");
    }
}
