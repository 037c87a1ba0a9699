package org.apache.nifi.processors.iceberg.sql.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.sql.SqlQuery;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
    @TempDir
    static Path folder;

    private static Queries queries;

    @BeforeAll
    static void createTables() {
        SqlTables tables = new SqlTables(folder);
        tables.of("t", "string", "a;`b`", "--");
        Table words = tables.warehouse.create(
                "words",
                SqlTables.schema(
                        "value",
                        "int",
                        "year",
                        "int",
                        "date",
                        "date",
                        "timestamp",
                        "timestamp",
                        "user",
                        "string",
                        "count",
                        "int",
                        "day",
                        "int"));
        new TableWriter(words)
                .append(new TableWriter(words)
                        .row(1, 2, 2024, LocalDate.of(2024, 5, 6), LocalDateTime.of(2024, 5, 6, 7, 8), "ann", 3, 4));
        Table twins = tables.warehouse.create("twins", SqlTables.schema("name", "int", "NAME", "int", "Other", "int"));
        new TableWriter(twins).append(new TableWriter(twins).row(1, 2, 3, 4));
        queries = tables.queries();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM t WHERE x != '--';",
                "-- it's `a comment\nselect /* \" */ `id` FROM \"t\" WHERE `x` = 'a;`b`' ; -- the end",
                "SELECT ID FROM T LIMIT 1",
                "SELECT T.id FROM db.t ORDER BY 1 FETCH FIRST 1 ROW ONLY",
                "SELECT db.t.id FROM db.t WHERE id % 2 = 1",
                "(SELECT `a``\"b` FROM (SELECT 1 AS \"a`\"\"b\"))",
                "SELECT id FROM words WHERE value = 2 AND year = EXTRACT(YEAR FROM date) AND user = 'ann' AND count + day = 7",
                "SELECT id FROM words w WHERE CAST(timestamp AS DATE) = date AND w.date + INTERVAL '1' DAY = DATE '2024-05-07' AND YEAR(date) = year",
                "SELECT COUNT(day) / 1 + 0 * MAX(count) day FROM words WHERE FLOOR(timestamp TO DAY) = date AND TIMESTAMPADD(DAY, day, date) > date",
                "SELECT id FROM words WHERE DAY(date + INTERVAL '2 days') = 8  AND DATE_PART(day, date + INTERVAL '1 Week') = 13",
                "SELECT MIN(id) AS end FROM words GROUP BY year, date ORDER BY year DESC, date",
                "SELECT name - 1 FROM twins WHERE NAME = 3 AND \"name\" = 2 AND other = 4"
            })
    void accepts(String sql) {
        assertThat(queries.column(sql)).singleElement().hasToString("1");
    }

    static Stream<Arguments> refusedAtOnce() {
        return Stream.of(
                arguments("SELECT id\nFROM t\nWHERE x = = 1", "line 3, column 11: unexpected '='"),
                arguments("SELECT `id`,\t, x FROM t", "line 1, column 14: unexpected ','"),
                arguments(
                        "SELECT order FROM t",
                        "line 1, column 8: unexpected 'order'. If it is a name, put it in double quotes"),
                arguments("SELECT (1", "unexpected end of text"),
                arguments("SELECT 'open", "line 1, column 8"),
                arguments("SELECT 1 # 2", "line 1, column 10"),
                arguments("SELECT 1; SELECT 2", "Only one statement"),
                arguments("", "only a query"),
                arguments("DELETE FROM t", "line 1, column 1: only a query is allowed"),
                arguments("INSERT INTO t SELECT * FROM t", "only a query"),
                arguments("EXPLAIN DELETE FROM t", "unexpected 'DELETE'"),
                arguments("SELECT * FROM TABLE(read_file('x'))", "is not supported"),
                arguments(
                        "WITH RECURSIVE r (n) AS (SELECT n FROM r) SELECT * FROM r",
                        "A recursive query is its first rows"),
                arguments("SELECT '" + "x".repeat(500_000) + "'", "more than 500,000 characters"),
                arguments("SELECT " + "(".repeat(51) + 1 + ")".repeat(51), "more than 50 levels"),
                arguments(
                        "SELECT " + "(".repeat(40) + "TRUE" + " BETWEEN FALSE AND TRUE)".repeat(40),
                        "more than 1,000,000 operations"),
                arguments("SELECT " + "(".repeat(20) + "TRUE" + " IN (FALSE, TRUE, NULL))".repeat(20), "written out"),
                arguments("SELECT 1" + " + 1".repeat(300), "more than 200 levels"),
                arguments("SELECT 1 FROM t WHERE TRUE" + " OR id = 1".repeat(4_000), "more than 10,000 names"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refusedAtOnce")
    void refuses(String sql, String message) {
        assertThatThrownBy(() -> SqlQuery.parse(sql))
                .isInstanceOfSatisfying(
                        IcebergReadException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(ErrorKind.CONFIGURATION))
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "SELECT id, y FROM t | line 1, column 12: Column 'y' not found in any table. The columns of t are: id, x",
                "SELECT Name FROM twins | did you mean",
                "SELECT id FROM t, words | Column 'id' is ambiguous",
                "SELECT x, COUNT(*) FROM t | line 1, column 8: Expression 'x' is not being grouped",
                "SELECT nothing(x) FROM t | line 1, column 8",
                "SELECT SYSTEM_USER | line 1, column 8",
                "SELECT 1 FROM Missing | db.Missing",
                "SELECT id FROM t WHERE id = ? | no sql.args.1.value",
                "SELECT ARRAY(SELECT id FROM t) | not supported"
            })
    void explains(String sql, String message) {
        assertThatThrownBy(() -> queries.run(sql)).hasMessageContaining(message);
    }

    @Test
    void longListsAndChainsStayWithinTheLimits() {
        String list = IntStream.range(2, 20_000).mapToObj(String::valueOf).collect(Collectors.joining(", "));
        assertThat(queries.run("SELECT id FROM t WHERE id IN (" + list + ")").rows())
                .containsExactly(List.of(2));
        assertThat(queries.run("SELECT id FROM t WHERE id NOT IN (" + list + ")")
                        .rows())
                .containsExactly(List.of(1));
        String chain = IntStream.range(2, 1_000).mapToObj(id -> "id = " + id).collect(Collectors.joining(" OR "));
        assertThat(queries.column("SELECT id FROM t WHERE " + chain)).containsExactly(2);
        assertThat(queries.column("SELECT 1" + " + 1".repeat(190))).containsExactly(191);
        assertThat(queries.column("SELECT * FROM (".repeat(49) + "SELECT 1" + ")".repeat(49)))
                .containsExactly(1);
    }

    @Test
    void queriesThatDoubleAtEachLevelAreRefusedOrStaySmall() {
        String unions = IntStream.range(1, 40)
                .mapToObj(level ->
                        ", w%d AS (SELECT id FROM w%d UNION ALL SELECT id FROM w%2$d)".formatted(level, level - 1))
                .collect(Collectors.joining());
        assertThatThrownBy(() -> queries.run("WITH w0 AS (SELECT id FROM t)" + unions + " SELECT * FROM w39"))
                .hasMessageContaining("written out");
        assertThatThrownBy(() -> queries.run("WITH w0 AS (SELECT 1 AS id)" + unions + " SELECT * FROM w39"))
                .hasMessageContaining("written out");
        assertThatThrownBy(() ->
                        queries.run("SELECT x FROM t WHERE x NOT IN (".repeat(30) + "SELECT x FROM t" + ")".repeat(30)))
                .hasMessageContaining("written out");
        assertThat(queries.column("SELECT id FROM (" + "SELECT id * id AS id FROM (".repeat(40) + "SELECT 1 AS id"
                        + ")".repeat(41) + " WHERE id = 1"))
                .containsExactly(1);
    }

    @Test
    void subqueriesThatDoubleAtEachLevelAreRefusedOrStaySmall() {
        String sums = "SELECT a + a AS a FROM (".repeat(40) + "SELECT MAX(id) AS a FROM t" + ")".repeat(40);
        assertThatThrownBy(() -> queries.run("SELECT (" + sums + ") FROM t")).hasMessageContaining("written out");
        String joins = "SELECT 1 FROM (VALUES 1) a (i) LEFT JOIN (VALUES 2) b (j) ON EXISTS (".repeat(30) + "SELECT 1"
                + ")".repeat(30);
        assertThat(queries.run(joins).rows()).containsExactly(List.of(1));
    }

    @Test
    void resultColumnsGetUsableNames() {
        assertThat(queries.run("SELECT id, id, id + 1, x AS id_2, 1 AS column_3 FROM t")
                        .names())
                .containsExactly("id", "id_3", "column_3_2", "id_2", "column_3");
        assertThat(queries.run("SELECT * FROM t a JOIN t b ON a.id = b.id").names())
                .containsExactly("id", "x", "id_2", "x_2");
        assertThat(queries.run("SELECT * FROM twins").names()).containsExactly("id", "name", "NAME", "Other");
    }

    @Test
    void aWordThatOnlyTheStandardReservesIsANameInEveryClause() throws IOException {
        String grammar = Files.readString(Path.of("src/main/grammar/config.fmpp"));
        List<String> words = Pattern.compile("\"([A-Z_]*[A-Z])_?\"")
                .matcher(grammar)
                .results()
                .map(word -> word.group(1).toLowerCase(Locale.ROOT))
                // After a value these are PostgreSQL's operators, so as aliases they need AS.
                .filter(word -> !Set.of("isnull", "notnull").contains(word))
                .toList();
        assertThat(words).contains("value", "date", "year", "user", "count", "partition", "stream");
        SoftAssertions.assertSoftly(softly -> words.forEach(word -> softly.assertThatCode(() ->
                        assertThat(queries.rows("""
                SELECT @, MAX(@) OVER (PARTITION BY @ ORDER BY @), CAST(@ AS BIGINT) AS b, (@) - @, EXTRACT(YEAR FROM DATE '2026-01-01' + @)
                FROM (SELECT 1 @) AS @ WHERE @ = 1 AND @.@ IN (@) GROUP BY @ ORDER BY @""".replace("@", word))).containsExactly(List.of(1, 1, 1L, 0, 2026L)))
                .as(word)
                .doesNotThrowAnyException()));
        assertThat(
                        queries.rows(
                                "SELECT DATE_TRUNC('month', day), DAY(day), CONTAINS('ab', 'b') FROM (SELECT DATE '1970-01-09' AS day)"))
                .containsExactly(List.of(0, 9L, true));
    }
}
