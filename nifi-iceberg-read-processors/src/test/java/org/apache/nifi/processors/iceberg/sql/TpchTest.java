package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.nifi.processors.iceberg.fixtures.TpchQueries;
import org.apache.nifi.processors.iceberg.fixtures.TpchTables;
import org.apache.nifi.processors.iceberg.testing.DuckDb;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TpchTest {
    private static final double SCALE = 0.01;

    @TempDir
    static Path folder;

    private static DuckDb duck;
    private static Queries queries;

    @BeforeAll
    static void writeTables() {
        TpchTables tables = new TpchTables(folder, SCALE);
        duck = new DuckDb();
        for (String name : TpchTables.NAMES) {
            String location = tables.table(name).location().replaceFirst("^file:/*", "/");
            duck.execute("CREATE TABLE " + name + " AS FROM read_parquet('" + location + "/data/*.parquet')");
        }
        queries = Queries.on(tables.warehouse());
    }

    @AfterAll
    static void closeOracle() throws Exception {
        duck.close();
    }

    static IntStream numbers() {
        return IntStream.rangeClosed(1, TpchQueries.COUNT);
    }

    @ParameterizedTest
    @MethodSource("numbers")
    void matchesDuckDb(int number) {
        // At this scale no part is of the brand that query 17 asks for.
        String sql = TpchQueries.text(number)
                .replace("p_brand = 'Brand#23'\n  AND p_container = 'MED BOX'", "p_brand = 'Brand#23'");
        SqlQuery query = SqlQuery.parse(sql);
        List<List<Object>> ours = queries.run(query, true).rows();
        List<List<Object>> theirs = duck.rows(sql);

        assertThat(theirs).isNotEmpty();
        assertThat(DuckDb.same(ours, theirs, true))
                .as("%s%nagainst%n%s", ours, theirs)
                .isTrue();
        assertThat(query.toString()).doesNotContain("Correlate");
    }

    @Test
    void joinsTheSmallTablesFirstAndHoldsThemInMemory() {
        SqlQuery query = SqlQuery.parse("""
                SELECT COUNT(*) FROM nation, lineitem, region, supplier
                WHERE l_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = 'ASIA'""");
        queries.run(query, true);

        assertThat(query.toString())
                .containsSubsequence("[[lineitem]]", "[[supplier]]", "[[nation]]", "[[region]]")
                .doesNotContain("condition=[true]");
    }
}
