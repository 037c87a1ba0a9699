package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.SqlTables;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers take longs, 128 bits or BigDecimal, by their size. Each way must give the digits that BigDecimal does. */
class ExactArithmeticTest {
    private static final int ROWS_PER_FILE = 60;

    private static final Random RANDOM = new Random(38);
    private static Queries queries;

    @BeforeAll
    static void createTable(@TempDir Path folder) {
        Table table = new Warehouse(folder)
                .create(
                        "t",
                        SqlTables.schema(
                                "a", "decimal(24,4)", "b", "decimal(12,2)", "c", "decimal(38,6)", "d", "double"));
        TableWriter writer = new TableWriter(table);
        int id = 0;
        for (int bits : new int[] {12, 38, 62, 66, 78}) {
            List<Record> rows = new ArrayList<>();
            while (rows.size() < ROWS_PER_FILE) {
                rows.add(writer.row(
                        id++, decimal(bits, 4), decimal(Math.min(bits, 39), 2), decimal(bits + 20, 6), real()));
            }
            writer.append(rows);
        }
        queries = Queries.on(table);
    }

    /** Never zero. */
    private static BigDecimal decimal(int bits, int scale) {
        BigDecimal value = new BigDecimal(new BigInteger(1 + RANDOM.nextInt(bits), RANDOM).max(BigInteger.ONE), scale);
        return RANDOM.nextInt(10) == 0 ? null : RANDOM.nextBoolean() ? value : value.negate();
    }

    /** Many of these print as ties, and lie on either side of them. */
    private static double real() {
        double value = BigDecimal.valueOf(RANDOM.nextLong() >> RANDOM.nextInt(14, 60), 3)
                .setScale(3, RoundingMode.DOWN)
                .doubleValue();
        double tie = (Math.rint(value * 100) + 0.5) / 100;
        return List.of(value, tie, Math.nextUp(tie), Math.nextDown(tie)).get(RANDOM.nextInt(4));
    }

    private static void assertGives(String left, String right, String expression, BinaryOperator<BigDecimal> exact) {
        List<List<Object>> rows = queries.run("SELECT %s, %s, %s FROM t".formatted(left, right, expression))
                .rows();
        assertThat(rows).hasSize(5 * ROWS_PER_FILE);
        for (List<Object> row : rows) {
            if (row.get(0) == null || row.get(1) == null) {
                assertThat(row.get(2)).isNull();
            } else {
                BigDecimal actual = new BigDecimal(row.get(2).toString());
                BigDecimal expected = exact.apply(
                        new BigDecimal(row.get(0).toString()),
                        new BigDecimal(row.get(1).toString()));
                int scale = row.get(2) instanceof BigDecimal ? actual.scale() : expected.scale();
                assertThat(actual)
                        .as("%s of %s", expression, row)
                        .isEqualByComparingTo(expected.setScale(scale, RoundingMode.HALF_UP));
            }
        }
    }

    @Test
    void operators() {
        assertGives("a", "c", "a + c", BigDecimal::add);
        assertGives("b", "c", "b - c", BigDecimal::subtract);
        assertGives("a", "b", "a * b", BigDecimal::multiply);
        assertGives("a", "b", "b * a", BigDecimal::multiply);
        assertGives("a", "b", "a % b", BigDecimal::remainder);
        for (String[] pair : new String[][] {{"a", "b"}, {"b", "a"}, {"c", "a"}, {"b", "3.0"}}) {
            assertGives(pair[0], pair[1], pair[0] + " / " + pair[1], (x, y) -> x.divide(y, 80, RoundingMode.DOWN));
        }
    }

    @Test
    void comparisonsAndChoices() {
        assertGives("a", "c", "CASE WHEN a > c THEN a WHEN a <= c THEN c END", BigDecimal::max);
        assertGives("c", "c", "CASE WHEN c > 0.0000005 THEN c ELSE -c END", (x, same) -> x.abs());
    }

    @Test
    void rounding() {
        assertGives("c", "c", "CAST(c AS DECIMAL(38, 1))", (x, same) -> x);
        assertGives("a", "a", "CAST(a AS DECIMAL(38, 15))", (x, same) -> x);
        for (int places : new int[] {-3, 0, 2}) {
            BinaryOperator<BigDecimal> rounded = (x, same) -> x.setScale(places, RoundingMode.HALF_UP);
            assertGives("c", "c", "ROUND(c, " + places + ")", rounded);
            assertGives("d", "d", "ROUND(d, " + places + ")", rounded);
            assertGives("a", "a", "TRUNC(a, " + places + ")", (x, same) -> x.setScale(places, RoundingMode.DOWN));
        }
        assertGives("d", "d", "CAST(d AS DECIMAL(16, 2))", (x, same) -> x);
        assertGives("d", "d", "CAST(d AS DECIMAL(38, 18))", (x, same) -> x);
        assertGives("d", "d", "CAST(d AS BIGINT)", (x, same) -> x.setScale(0, RoundingMode.HALF_EVEN));
    }

    @Test
    void sums() {
        BigDecimal expected = queries.column("SELECT a * b FROM t WHERE a * b IS NOT NULL").stream()
                .map(BigDecimal.class::cast)
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        assertThat(queries.column("SELECT SUM(a * b) FROM t")).containsExactly(expected);
    }

    @Test
    void aSumMayPassThroughMoreThan128Bits() {
        String large = "9".repeat(38);
        String terms = (", (" + large + ")").repeat(5) + (", (-" + large + ")").repeat(5);
        assertThat(queries.column("SELECT SUM(v) FROM (VALUES (-7)" + terms + ") AS r(v)"))
                .containsExactly(BigDecimal.valueOf(-7));
    }

    @ParameterizedTest
    @ValueSource(strings = {"c * c", "CAST(c AS DECIMAL(20, 2))", "CAST(d AS DECIMAL(4, 2))", "CAST(d AS INTEGER)"})
    void whatDoesNotFitIsAnError(String expression) {
        assertThatThrownBy(() -> queries.run("SELECT " + expression + " FROM t"))
                .hasMessageContaining("Overflow");
    }
}
