package org.apache.nifi.processors.iceberg.sql.operator;

import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates of integers that lie close together, and of batches with few groups. */
@ExtendWith(SideBySide.Resolver.class)
class AggregateShortCutsTest {
    private final SideBySide engines;

    AggregateShortCutsTest(SideBySide engines) {
        this.engines = engines;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id",
                "k",
                "n",
                "k - 500",
                "-id",
                "9223372036854775807 - k",
                "-9223372036854775807 - 1 + k",
                "CASE WHEN k < 0 THEN k END"
            })
    void distinctIntegersComeOutOfTheirBitmapsAsTheyWentIn(String value) {
        String functions = """
                COUNT(DISTINCT v), MIN(DISTINCT v), MAX(DISTINCT v), BIT_XOR(DISTINCT v), SUM(DISTINCT MOD(v, 1000)),
                COUNT(DISTINCT v) FILTER (WHERE MOD(id, 3) = 0)""";
        String rows = "(SELECT id, k, s, %s AS v FROM big) t".formatted(value);

        engines.assertSame("SELECT %s FROM %s".formatted(functions, rows));
        engines.assertSame("SELECT MOD(k, 70), %s FROM %s GROUP BY 1".formatted(functions, rows));
        engines.assertSame("SELECT s, COUNT(DISTINCT v) FROM %s GROUP BY 1".formatted(rows));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id",
                "k",
                "COALESCE(k, -7)",
                "n",
                "9223372036854775807 - id",
                "CASE WHEN MOD(id, 2) = 0 THEN 4611686018427387904 ELSE -4611686018427387904 - id END"
            })
    void sumsOfFewGroupsAreExact(String value) {
        String rows = "(SELECT id, CAST(%s AS DECIMAL(19, 0)) AS v FROM big) t".formatted(value);

        engines.assertSame("SELECT CAST(SUM(v) AS VARCHAR), COUNT(v), COUNT(*) FROM " + rows);
        engines.assertSame(
                "SELECT MOD(id, 5), CAST(SUM(v) AS VARCHAR), COUNT(v), COUNT(*) FROM %s GROUP BY 1".formatted(rows));
    }
}
