package org.apache.nifi.processors.iceberg.sql.compile;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.DuckDb;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Expressions on a random table, row by row against DuckDB. {@code -Dexpression.rounds} sets how many constants. */
class ExpressionDifferentialTest {
    private static final int ROWS = 600;
    private static final List<String> TABLES = List.of("t", "few");
    private static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "i", Types.IntegerType.get()),
            Types.NestedField.optional(3, "l", Types.LongType.get()),
            Types.NestedField.optional(4, "m", Types.DecimalType.of(12, 2)),
            Types.NestedField.optional(5, "w", Types.DecimalType.of(26, 4)),
            Types.NestedField.optional(6, "d", Types.DoubleType.get()),
            Types.NestedField.optional(7, "s", Types.StringType.get()),
            Types.NestedField.optional(8, "k", Types.StringType.get()),
            Types.NestedField.optional(9, "dt", Types.DateType.get()),
            Types.NestedField.optional(10, "ts", Types.TimestampType.withoutZone()),
            Types.NestedField.optional(11, "b", Types.BooleanType.get()));

    /** An expression, and after {@code ~} DuckDB's spelling if that differs. $i, $n, $m, $s and $p are random constants. */
    private static final String EXPRESSIONS = """
            i + l - $i
            i * m + w
            w * m
            -w + ABS(m) * $m
            CASE WHEN i <> 0 THEN l / i END
            l % NULLIF(i, 0)
            m / NULLIF(i, 0) ~ CAST(m AS DOUBLE) / NULLIF(i, 0)
            w % 7.25
            w / NULLIF(m, 0) ~ CAST(w AS DOUBLE) / NULLIF(m, 0)
            ROUND(w, $n) + TRUNC(m) + ROUND(l, 0 - $n) + ROUND(m)
            i <> 0 AND l / i > $i
            l / i > $i OR i = 0 ~ i = 0 OR l / i > $i
            d * 2 - i
            CAST(w AS DECIMAL(30, 1))
            CAST(m AS INTEGER)
            CAST(w AS DOUBLE)
            TRY_CAST(w AS INTEGER)
            TRY_CAST(CAST(l AS VARCHAR) AS SMALLINT)
            CAST(CAST(w AS VARCHAR) AS DECIMAL(26, 4)) = w
            ROUND(m, 1) + FLOOR(w) + CEIL(m) + SIGN(w)
            i < $m
            $m >= m
            w > $m AND w <= 1e3 * 0 + $i ~ w > $m AND CAST(w AS DOUBLE) <= $i
            m NOT BETWEEN $i AND $m
            i <= l
            i <> m
            m > w
            d >= $i
            d = -d
            d IN (0, 1.5, CAST('NaN' AS DOUBLE))
            i IN ($i, $i, $i, $m, NULL)
            l NOT IN ($i, $i, 9007199254740993, -9007199254740993)
            w IN ($m, 0, $i)
            s IN ($s, $s, $s, '')
            k NOT IN ($s, 'a', '😀')
            s < k
            k >= $s AND k < $s
            b = (i > 0)
            b IN (TRUE, NULL)
            NOT (b AND (i > $i OR s > $s)) OR d < 0
            (b OR i > $i) IS NOT TRUE
            i IS DISTINCT FROM l
            s IS NOT DISTINCT FROM k
            s LIKE $p
            k NOT LIKE $p
            s LIKE k || '%'
            k ILIKE $p
            CASE WHEN i < $i THEN 'low' WHEN b THEN NULL WHEN k = 'a' THEN 'middle' ELSE 'high' END
            CASE WHEN b THEN s WHEN i > $i THEN UPPER(k) END
            CASE k WHEN 'a' THEN m WHEN 'b' THEN w ELSE i END
            CASE WHEN b THEN d ELSE i END
            CASE WHEN i > $i THEN b ELSE m > $m END
            COALESCE(i, l, $i)
            COALESCE(s, k)
            CAST(TRY_CAST(CASE WHEN b THEN 'f79c3e09-677c-4bbd-a479-3f349cb785e7' ELSE k END AS UUID) AS VARCHAR)
            CASE WHEN i > $i THEN k WHEN b THEN NULL WHEN m > $m THEN s || k ELSE 'other' END
            CASE WHEN i <> 0 THEN $i % i END
            CASE WHEN s <> 'a' THEN UPPER(s) END || LOWER('@AZ[`az{' || k) || UPPER('@AZ[`az{' || i)
            ROUND(m * 1000, -2) + TRUNC(w, -1) + CAST(b AS INTEGER)
            TIMESTAMPDIFF(HOUR, ts, dt) ~ DATE_SUB('hour', ts, CAST(dt AS TIMESTAMP))
            TIMESTAMPDIFF(WEEK, dt, DATE '2000-01-01') ~ DATE_SUB('week', dt, DATE '2000-01-01')
            GREATEST(i, m, $i)
            LEAST(s, k)
            LENGTH(s) + LENGTH(k)
            SUBSTR(s, ABS(i) % 4, $n)
            LEFT(s, $i) || RIGHT(k, $i)
            TRIM(s) || LTRIM(s, k) || RTRIM(s, 'a😀')
            CONCAT(k, '-')
            CONCAT(s, k, i)
            CONCAT_WS(k, s, i)
            REPLACE(s, 'a', k)
            STRPOS(s, k)
            SPLIT_PART(s, 'a', $n + 1)
            LPAD(s, $n, 'é_') || RPAD(k, $n, 'x')
            TRANSLATE(s, 'a😀b', 'é')
            STARTS_WITH(s, k) OR ENDS_WITH(s, k)
            REGEXP_REPLACE(s, '[ab]+', '-') ~ REGEXP_REPLACE(s, '[ab]+', '-', 'g')
            MD5(k)
            SPLIT(s, 'a')[ABS($n) + 1]
            ARRAY[i, l][i] ~ CASE WHEN i > 0 THEN ARRAY[i, l][i] END
            dt + i
            dt - DATE '2000-01-01'
            dt + INTERVAL '$n' MONTH ~ CAST(dt + INTERVAL '$n' MONTH AS DATE)
            ts - INTERVAL '$n' YEAR + INTERVAL '$n' HOUR
            dt < ts
            CAST(ts AS DATE)
            CAST(ts AS VARCHAR)
            CAST(CAST(ts AS VARCHAR) AS TIMESTAMP)
            YEAR(dt) * 10000 + MONTH(ts) * 100 + WEEK(dt) + EXTRACT(DOW FROM dt) + EXTRACT(DOY FROM ts)
            HOUR(ts) + MINUTE(ts) + EXTRACT(MICROSECOND FROM ts) + EXTRACT(ISOYEAR FROM ts) + QUARTER(ts)
            DATE_TRUNC('week', ts)
            DATE_TRUNC('quarter', ts)
            DATE_TRUNC('minute', ts)
            LAST_DAY(dt)
            TIMESTAMPDIFF(HOUR, dt, ts) ~ DATE_SUB('hour', CAST(dt AS TIMESTAMP), ts)
            STRFTIME(ts, '%Y-%m-%d %H:%M:%S.%f %j %a %B')
            """;

    private static final Random RANDOM = new Random(20);
    private static Queries queries;
    private static DuckDb oracle;

    @BeforeAll
    static void createTable(@TempDir Path folder) {
        Warehouse warehouse = new Warehouse(folder);
        Table table = warehouse.create("t", SCHEMA);
        TableWriter writer = new TableWriter(table);
        List<Record> rows = IntStream.range(0, ROWS)
                .mapToObj(id -> writer.row(
                        id,
                        orNull(RANDOM.nextInt(21) - 10),
                        orNull(RANDOM.nextLong() >> RANDOM.nextInt(4, 64)),
                        orNull(BigDecimal.valueOf(RANDOM.nextInt(2001) - 1000, 2)),
                        orNull(new BigDecimal(new BigInteger(RANDOM.nextInt(id < ROWS / 2 ? 30 : 80), RANDOM), 4)
                                .subtract(BigDecimal.ONE)),
                        orNull(pick(
                                List.of(0.0, -0.0, 1.5, Double.NaN, Double.NEGATIVE_INFINITY, RANDOM.nextGaussian()))),
                        orNull(text("aab é😀～", 9)),
                        orNull(text("ab😀", 3)),
                        orNull(LocalDate.ofEpochDay(RANDOM.nextInt(-40_000, 40_000))),
                        orNull(DateTimeUtil.timestampFromMicros(RANDOM.nextLong() >> 12)),
                        orNull(RANDOM.nextBoolean())))
                .toList();
        // One file has only narrow decimals, and the other wide ones too.
        writer.append(rows.subList(0, ROWS / 2));
        writer.append(rows.subList(ROWS / 2, ROWS));
        // So few values that operations run on the entries of dictionaries. NULLs begin in the second file.
        TableWriter few = new TableWriter(warehouse.create("few", SCHEMA));
        for (int file = 0; file < 2; file++) {
            List<Record> sources = RANDOM.ints(5, 0, ROWS).mapToObj(rows::get).toList();
            boolean nulls = file > 0;
            few.append(IntStream.range(file * ROWS / 2, (file + 1) * ROWS / 2)
                    .mapToObj(id -> mixed(id, sources, nulls))
                    .toList());
        }
        queries = Queries.on(warehouse).onThreads(1);
        oracle = new DuckDb();
        TABLES.forEach(name -> oracle.execute(
                "CREATE TABLE %s AS FROM read_parquet('%s/db/%1$s/data/*.parquet')".formatted(name, folder)));
    }

    private static Record mixed(int id, List<Record> sources, boolean nulls) {
        Record row = sources.getFirst().copy("id", id);
        for (int column = 1; column < row.size(); column++) {
            int position = column;
            List<Object> values = sources.stream()
                    .map(source -> source.get(position))
                    .filter(Objects::nonNull)
                    .toList();
            row.set(column, nulls ? orNull(pick(values)) : pick(values));
        }
        return row;
    }

    @AfterAll
    static void closeOracle() throws Exception {
        oracle.close();
    }

    @TestFactory
    Stream<DynamicTest> valuesAndFiltersAgree() {
        return IntStream.range(0, Integer.getInteger("expression.rounds", 1))
                .boxed()
                .flatMap(round -> EXPRESSIONS.lines().filter(line -> round == 0 || line.contains("$")))
                .map(line -> {
                    long seed = RANDOM.nextLong();
                    String[] spellings = line.split(" ~ ");
                    String ours = withConstants(spellings[0], new Random(seed));
                    String theirs = withConstants(spellings[spellings.length - 1], new Random(seed));
                    return DynamicTest.dynamicTest(ours, () -> TABLES.forEach(table -> compare(table, ours, theirs)));
                });
    }

    private static void compare(String table, String ours, String theirs) {
        List<List<Object>> expected = oracle.rows("SELECT id, " + theirs + " FROM " + table + " ORDER BY id");
        Queries.Answer answer = queries.run("SELECT id, " + ours + " FROM " + table + " ORDER BY id");
        assertThat(answer.rows()).hasSize(ROWS);
        for (int row = 0; row < ROWS; row++) {
            assertThat(DuckDb.same(answer.rows().subList(row, row + 1), expected.subList(row, row + 1), true))
                    .as("%s gave %s, and DuckDB %s", ours, answer.rows().get(row), expected.get(row))
                    .isTrue();
        }
        for (boolean wanted : answer.type().fields().getLast().type().equals(Types.BooleanType.get())
                ? List.of(true, false)
                : List.<Boolean>of()) {
            assertThat(queries.run("SELECT id FROM " + table + " WHERE " + (wanted ? "" : "NOT ") + "(" + ours
                                    + ") ORDER BY id")
                            .rows())
                    .as("where %s is %s", ours, wanted)
                    .isEqualTo(expected.stream()
                            .filter(row -> Objects.equals(row.get(1), wanted))
                            .map(row -> row.subList(0, 1))
                            .toList());
        }
    }

    private static String withConstants(String expression, Random random) {
        return Pattern.compile("\\$([inmsp])").matcher(expression).replaceAll(match -> switch (match.group(1)) {
            case "i" -> "(" + (random.nextInt(15) - 7) + ")";
            case "n" -> String.valueOf(random.nextInt(6));
            case "m" -> "(" + BigDecimal.valueOf(random.nextInt(4001) - 2000, 3) + ")";
            case "s" -> "'" + text(random, "ab😀～", 3) + "'";
            default -> "'" + text(random, "ab😀%%%_", 6) + "'";
        });
    }

    private static String text(String alphabet, int lengths) {
        return text(RANDOM, alphabet, lengths);
    }

    private static String text(Random random, String alphabet, int lengths) {
        int[] characters = alphabet.codePoints().toArray();
        int[] picked = random.ints(random.nextInt(lengths), 0, characters.length)
                .map(index -> characters[index])
                .toArray();
        return new String(picked, 0, picked.length);
    }

    private static <T> T pick(List<T> values) {
        return values.get(RANDOM.nextInt(values.size()));
    }

    private static Object orNull(Object value) {
        return RANDOM.nextInt(8) == 0 ? null : value;
    }
}
