package org.apache.nifi.processors.iceberg.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.testing.DuckDb;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shapes that the random queries do not reach, each against DuckDB. */
class SubqueryTest {
    @TempDir
    static Path folder;

    private static Queries queries;
    private static DuckDb duck;

    @BeforeAll
    static void createTables() {
        SqlTables tables = new SqlTables(folder);
        tables.of("a", "int", 1, 2, null, 4, 2);
        tables.of("b", "long", 1L, 1L, null, 3L, 2L);
        tables.warehouse.create("nothing", SqlTables.schema("x", "int"));
        queries = tables.queries();
        duck = new DuckDb();
        duck.execute("""
                CREATE TABLE a AS FROM (VALUES (1, 1), (2, 2), (3, NULL), (4, 4), (5, 2)) v (id, x);
                CREATE TABLE b AS FROM (VALUES (1, 1), (2, 1), (3, NULL), (4, 3), (5, 2)) v (id, x);
                CREATE TABLE nothing (id INT, x INT)""");
    }

    @AfterAll
    static void closeOracle() throws Exception {
        duck.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM a WHERE (SELECT COUNT(*) FROM b WHERE b.x = a.x) = 0",
                "SELECT id, (SELECT COUNT(*) + 1 FROM b WHERE b.x = a.x) FROM a",
                "SELECT id, (SELECT COALESCE(SUM(b.id), -1) FROM b WHERE b.x < a.x) FROM a",
                "SELECT id, (SELECT COUNT(*) FROM b WHERE b.x = a.x HAVING COUNT(*) < 2) FROM a",
                "SELECT id, (SELECT COUNT(*) FROM b WHERE b.x = a.x GROUP BY b.x) FROM a",
                "SELECT id, (SELECT SUM(b.id + a.id) FROM b WHERE b.x = a.x) FROM a",
                "SELECT id, (SELECT b.id FROM b WHERE b.x = a.x) FROM a WHERE x <> 1",
                "SELECT id, (SELECT x FROM nothing), (SELECT 1 FROM nothing), (SELECT a.x) FROM a",
                "SELECT id FROM a WHERE EXISTS (SELECT COUNT(*) FROM b WHERE b.x = a.x)",
                "SELECT id FROM a WHERE x NOT IN (SELECT x FROM b)",
                "SELECT id FROM a WHERE x NOT IN (SELECT x FROM nothing)",
                "SELECT id FROM a WHERE id NOT IN (SELECT id FROM b WHERE x = 1)",
                "SELECT id FROM a WHERE (id, x) IN (SELECT id, x FROM b)",
                "SELECT id FROM a WHERE (id, x) IN ((1, 1), (2, 3))",
                "SELECT id FROM a WHERE x IN (SELECT DISTINCT b.x FROM b WHERE b.id = a.id)",
                "SELECT id FROM a WHERE x IN (SELECT x FROM b WHERE b.id = a.id UNION SELECT 4)",
                "SELECT id FROM a WHERE (SELECT MAX(x) FROM b WHERE b.id = a.id) IN (SELECT x FROM a)",
                "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b JOIN a c ON c.id = b.id AND c.x = a.x WHERE b.x > 1)",
                "SELECT x, (SELECT COUNT(*) FROM b WHERE b.x = a.x) FROM a GROUP BY x",
                "SELECT id, x, (SELECT COUNT(*) FROM b WHERE b.x = a.x AND b.id > a.id) FROM a GROUP BY x, id",
                "SELECT x, (SELECT COUNT(*) FROM b WHERE EXISTS (SELECT 1 FROM b c WHERE c.id = a.id AND c.x = b.x)) FROM a GROUP BY x, id HAVING x IN (SELECT x FROM b WHERE b.id >= a.id)",
                "SELECT x FROM (SELECT DISTINCT x, id FROM a) d WHERE EXISTS (SELECT 1 FROM b WHERE b.id = d.id AND b.x = d.x)",
                "SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b a WHERE a.x = 3)",
                "SELECT id, (SELECT COUNT(*) FROM b, LATERAL (SELECT 1 FROM b c WHERE c.id = a.id AND c.x = b.x) d) FROM a",
                "SELECT a.id FROM a, LATERAL (SELECT 1 FROM b WHERE b.id IN (SELECT c.id FROM b c WHERE c.x = a.x)) d",
                "SELECT x FROM a GROUP BY x HAVING COUNT(*) > (SELECT COUNT(*) FROM b WHERE b.x = a.x)",
                "SELECT x FROM a GROUP BY x, id HAVING EXISTS (SELECT 1 FROM b WHERE b.x = a.x) AND EXISTS (SELECT 1 FROM b WHERE b.x = a.id)",
                "SELECT SUM((SELECT COUNT(*) FROM b WHERE b.x = a.x)) FROM a",
                "SELECT id FROM a ORDER BY (SELECT COUNT(*) FROM b WHERE b.x = a.x) DESC, id LIMIT 2",
                "SELECT a.id, b.id FROM a JOIN b ON a.x = b.x AND EXISTS (SELECT 1 FROM a c WHERE c.id = a.id + b.id)",
                "SELECT a.id, c.id FROM a, LATERAL (SELECT id FROM b WHERE b.x = a.x) c",
                "SELECT a.id, c.id FROM a LEFT JOIN LATERAL (SELECT id FROM b WHERE b.x = a.x ORDER BY id DESC LIMIT 1) c ON TRUE",
                "SELECT a.id, c.n FROM a, LATERAL (SELECT COUNT(*) AS n FROM b WHERE b.x = a.x) c WHERE a.id > 1",
                "SELECT a.id, b.id FROM a LEFT JOIN b ON a.x = b.x WHERE COALESCE(b.id, 9) > 2",
                "SELECT a.id, c.one FROM a LEFT JOIN (SELECT x, 1 AS one FROM b) c ON a.x = c.x WHERE c.one IS NULL",
                "SELECT a.id, b.id FROM a FULL JOIN b ON a.x = b.x WHERE a.id IS NULL OR b.id IS NULL",
                "SELECT x, a.id, b.id FROM a FULL JOIN b USING (x)",
                "SELECT * FROM a NATURAL JOIN b",
                "WITH Top AS (SELECT x FROM a WHERE id > 1), b AS (SELECT x FROM TOP UNION ALL SELECT x FROM b) SELECT x, COUNT(*) FROM b GROUP BY 1",
                "SELECT id FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY x ORDER BY id DESC) = 1",
                "SELECT id, LAG(x, 1, -1) OVER (ORDER BY id), SUM(x + 1) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM a",
                "SELECT x, SUM(COUNT(*)) OVER () FROM a GROUP BY x",
                "SELECT COUNT(*) FROM (SELECT MAX(x) FROM nothing) WHERE 1 = 1",
                "SELECT * FROM (SELECT COUNT(*) AS n FROM a) WHERE 1 = 0",
                "SELECT x, COUNT(*) FROM a GROUP BY X ORDER BY COUNT(*) DESC, x LIMIT 1",
                "SELECT x + 1, COUNT(*) FROM a GROUP BY x + 1 HAVING x + 1 > 2 ORDER BY x + 1",
                "SELECT x, COUNT(*) FROM a JOIN b USING (x) GROUP BY x HAVING x > 0 ORDER BY x",
                "SELECT x AS y, GROUPING(x), SUM(id) FROM a GROUP BY CUBE (x, id) HAVING x IS NULL",
                "SELECT id FROM a UNION SELECT x FROM b ORDER BY 1 DESC LIMIT 2",
                "SELECT id FROM a LIMIT 0",
                "SELECT id, SUM(x) OVER w FROM a WINDOW w AS (ORDER BY id DESC RANGE BETWEEN 1 PRECEDING AND CURRENT ROW)",
                "SELECT id, CASE WHEN x IN (SELECT x FROM b WHERE b.id > 3) THEN 1 ELSE 0 END FROM a",
                "SELECT x IN (1, 4), COUNT(*) FROM a GROUP BY x IN (1, 4)",
                "SELECT a.id FROM a JOIN b ON a.x IN (b.x, b.id) AND b.id NOT IN (1, 2)",
                "SELECT id FROM a WHERE x = (SELECT x FROM b UNION SELECT 9 ORDER BY 1 LIMIT 1)",
                "SELECT * FROM (VALUES (1, NULL), (NULL, 'b')) v (n, s) WHERE n IS NULL",
                "SELECT * FROM (SELECT id, x FROM a) PIVOT (COUNT(id) FOR x IN (1 AS one, 2 AS two))",
                "SELECT x + 1, b.id FROM a RIGHT JOIN b USING (x) WHERE x > 1",
                "SELECT -x AS x FROM a LEFT JOIN b USING (x) ORDER BY x LIMIT 1",
                "SELECT x, COUNT(*) FROM a JOIN b USING (x) LEFT JOIN a c USING (x) WHERE x < 9 GROUP BY x",
                "SELECT id FROM a NATURAL JOIN (SELECT x, 1 AS n FROM b) WHERE x = n",
                "SELECT * FROM (SELECT x, id FROM a) JOIN b USING (x) ORDER BY x LIMIT 9",
                "SELECT DISTINCT x FROM a ORDER BY x DESC OFFSET 1"
            })
    void matchesDuckDb(String sql) {
        List<List<Object>> ours = queries.rows(sql);
        List<List<Object>> theirs = duck.rows(sql);
        assertThat(DuckDb.same(ours, theirs, false))
                .as("%s%n%s against %s", sql, ours, theirs)
                .isTrue();
    }

    @Test
    void outerJoinsTakeSubqueriesInTheirCondition() {
        String join = "SELECT b.id FROM a LEFT JOIN b ON a.x = b.x AND %s WHERE a.id < 3 ORDER BY a.id, b.id";
        assertThat(queries.column(join.formatted("b.id IN (SELECT x FROM a)"))).containsExactly(1, 2, null);
        assertThat(queries.column(join.formatted("a.id > (SELECT MIN(x) FROM b)")))
                .containsExactly(null, 5);
        assertThat(queries.column(join.formatted("b.id = (SELECT MAX(c.id) FROM b c WHERE c.x = b.x)")))
                .containsExactly(2, 5);
    }

    @Test
    void aSubqueryThatNoJoinExpressesRunsForEachRow() {
        assertThat(queries.column("""
                SELECT id FROM a WHERE EXISTS (
                  SELECT 1 FROM b LEFT JOIN a c ON c.x = b.x AND c.id = a.id WHERE c.id IS NULL AND b.id = 1)""")).containsExactlyInAnyOrder(2, 3, 4, 5);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT x, (SELECT COUNT(*) FROM b WHERE b.id = a.id) FROM a GROUP BY x",
                "SELECT x FROM a GROUP BY x HAVING EXISTS (SELECT 1 FROM b JOIN b c ON c.id = a.id)",
                "SELECT x FROM a GROUP BY x ORDER BY (SELECT MAX(v) FROM (SELECT a.id AS v) c)",
                "SELECT COUNT(*), 1 IN (SELECT a.id FROM b) FROM a"
            })
    void aSubqueryCannotReadAColumnThatIsNotGrouped(String sql) {
        assertThatThrownBy(() -> queries.run(sql)).hasMessageContaining("'a.id' is not being grouped");
    }

    @Test
    void aRowIsUnknownAmongRowsThatDifferOnlyByNulls() {
        assertThat(queries.column("SELECT (id, x) IN (SELECT id, x FROM b) FROM a ORDER BY id"))
                .containsExactly(true, false, null, false, true);
    }

    @Test
    void aKeyThatNoRemainingRowAsksForMayHaveTwoRows() {
        String lookup = "(SELECT b.id FROM b WHERE b.x = a.x)";
        assertThat(queries.column("SELECT n FROM (SELECT x, " + lookup + " AS n FROM a) WHERE x = 2 AND n = 5"))
                .containsExactly(5, 5);
        assertThat(queries.column("SELECT id FROM a WHERE x IN (SELECT 2) AND id = " + lookup))
                .containsExactly(5);
    }

    @Test
    void aScalarSubqueryWithTwoRowsFails() {
        assertThatThrownBy(() -> queries.run("SELECT (SELECT b.id FROM b WHERE b.x = a.x) FROM a"))
                .isInstanceOf(IcebergReadException.class)
                .hasMessageContaining("more than one row");
    }

    @Test
    void aSubqueryOnBothSidesOfAnOuterJoinIsRefused() {
        assertThatThrownBy(() -> queries.run(
                        "SELECT 1 FROM a LEFT JOIN b ON EXISTS (SELECT 1 FROM a c WHERE c.id = a.id + b.id)"))
                .hasMessageContaining("only one side");
    }
}
