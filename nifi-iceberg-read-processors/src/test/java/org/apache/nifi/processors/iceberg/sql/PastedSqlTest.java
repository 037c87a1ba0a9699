package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Instant;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark's and Trino's idioms, which the engines of {@link OtherEnginesTest} cannot judge, and text as it is pasted. */
class PastedSqlTest {
    @TempDir
    static Path folder;

    private static People people;
    private static long first;
    private static Queries queries;

    @BeforeAll
    static void createTable() throws InterruptedException {
        Warehouse warehouse = new Warehouse(folder);
        people = new People(warehouse);
        first = people.append(1);
        people.table().manageSnapshots().createTag("Audit", first).commit();
        Thread.sleep(2);
        people.append(2, 3);
        queries = Queries.on(warehouse);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '#', textBlock = """
            SELECT id FROM t VERSION AS OF $id                                                      | [[1]]
            SELECT t.id FROM db.t FOR VERSION AS OF 'Audit'                                         | [[1]]
            SELECT COUNT(*) FROM t VERSION AS OF 'main' AS now                                      | [[3]]
            SELECT id FROM t TIMESTAMP AS OF '$time'                                                | [[1]]
            SELECT id FROM t FOR TIMESTAMP AS OF TIMESTAMP '$time' + INTERVAL '0' DAY               | [[1]]
            SELECT COUNT(*) FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2999-01-01 00:00:00'            | [[3]]
            SELECT t.id FROM t LEFT ANTI JOIN t VERSION AS OF $id old ON old.id = t.id ORDER BY 1   | [[2], [3]]
            SELECT t.id FROM t LEFT SEMI JOIN t VERSION AS OF $id old USING (id)                    | [[1]]
            SELECT COUNT(*) FROM t.snapshots                                                        | [[2]]
            SELECT COUNT(*) FROM t.files VERSION AS OF $id                                       | [[1]]
            SELECT version.id FROM t version WHERE id = 1                                           | [[1]]
            SELECT id <=> NULL, NULL <=> NULL, id <=> 1, isnull(name) FROM t WHERE id = 1           | [[false, true, true, false]]
            SELECT isnull, notnull, semi, anti FROM (SELECT 1 AS isnull, 2 AS notnull, 3 semi, 4 anti) | [[1, 2, 3, 4]]
            SELECT * EXCEPT (name) FROM t WHERE id = 2                                              | [[2]]
            SELECT x FROM t LATERAL VIEW explode(array(id, 10)) e AS x WHERE id = 1                 | [[1], [10]]
            SELECT k, v FROM t LATERAL VIEW explode(map(name, id)) AS k, v WHERE id = 1             | [[n1, 1]]
            SELECT id, x FROM t LATERAL VIEW OUTER explode(split(nullif(name, 'n1'), ',')) e AS x WHERE id < 3 ORDER BY 1 | [[1, null], [2, n2]]
            SELECT approx_percentile(id, 0.5), percentile_approx(id, 1.0, 100), percentile(id, 0.25) FROM t | [[2, 3, 1.5]]
            SELECT hour(convert_timezone('UTC', 'Asia/Tokyo', TIMESTAMP '2026-01-01 01:00:00'))     | [[10]]
            SELECT hour(convert_timezone('UTC', 'Asia/Tokyo', TIMESTAMP '2026-01-01 01:00:00Z'))    | [[10]]
            SELECT zeroifnull(nullifzero(id - 1)), levenshtein('a😀', 'ab') FROM t WHERE id = 1     | [[0, 1]]
            SELECT to_number('12.5'), try_to_number('x'), try_to_decimal('-7')                     | [[13, null, -7]]
            """)
    void runs(String sql, String rows) {
        assertThat(queries.rows(sql.replace("$id", Long.toString(first))
                        .replace(
                                "$time",
                                Instant.ofEpochMilli(people.timeOf(first)).toString())))
                .hasToString(rows);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '#', textBlock = """
            SELECT id FROM t VERSION AS OF 7                    | no snapshot 7
            SELECT id FROM t VERSION AS OF 'gone'               | no branch or tag 'gone'
            SELECT id FROM t VERSION AS OF NULL                 | is NULL
            SELECT id FROM t TIMESTAMP AS OF '2001-01-01'       | no snapshot as of
            SELECT id FROM t WHERE name = ‘n1’                  | column 31: a curly quote
            SELECT “id” FROM t                                  | a curly quote
            SELECT * FROM t GROUP BY ALL                        | name the columns
            SELECT approx_percentile(id, id, 0.5) FROM t        | no weights
            """)
    void refuses(String sql, String cause) {
        assertThatThrownBy(() -> queries.run(sql)).hasMessageContaining(cause);
    }

    @Test
    void invisibleCharactersAreSpacesOutsideStrings() {
        assertThat(queries.column("\uFEFFSELECT\u00A0'a\u00A0b'\u202FFROM t\u200B WHERE id = 1"))
                .containsExactly("a\u00A0b");
    }

    @Test
    void propertiesTakeWhatIsPastedWithThem() {
        assertThat(SqlCondition.parse("where id = 1;").meaning(true))
                .isEqualTo(SqlCondition.parse("id = 1").meaning(true));
        assertThat(Columns.parse("id; name\n\"a;b\";")).hasToString("id,name,\"a;b\"");
        assertThatThrownBy(() -> PropertyValues.zone("est")).hasMessageContainingAll("America/New_York", "-05:00");
    }
}
