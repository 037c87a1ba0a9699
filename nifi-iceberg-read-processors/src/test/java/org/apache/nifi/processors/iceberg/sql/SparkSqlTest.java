package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.apache.nifi.processors.iceberg.testing.Views;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * What runs means what it means in Spark. spark.sql has the cases with Spark's rows, which are checked against a real Spark when
 * {@code spark.home} is set.
 */
class SparkSqlTest {
    private static final String VIEW = "view: ";
    private static final String TABLE = """
            CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
            (1, 5, 10.55, 'a_bc1', DATE '2026-01-31', TIMESTAMP_NTZ '2026-01-31 15:30:45.123456'),
            (2, NULL, CAST(-0.50 AS DECIMAL(10, 2)), 'axb', DATE '2024-02-29', TIMESTAMP_NTZ '2024-02-29 00:05:00'),
            (3, 1, NULL, NULL, NULL, NULL) AS v (id, n, amt, s, d, ts);
            """;

    private record Case(String text, String rows) {
        String sql() {
            String sql = text.replace(VIEW, "");
            return sql.startsWith("SELECT") ? sql : "SELECT " + sql + " FROM t";
        }
    }

    private static List<Case> cases() throws IOException {
        return IOUtils.resourceToString("/spark.sql", StandardCharsets.UTF_8)
                .lines()
                .filter(line -> !line.startsWith("--"))
                .map(line ->
                        new Case(StringUtils.substringBefore(line, " => "), StringUtils.substringAfter(line, " => ")))
                .toList();
    }

    @TestFactory
    Stream<DynamicTest> theSameRowsAsSpark(@TempDir Path folder) throws IOException {
        Table table = OtherEnginesTest.createTable(new Warehouse(folder));
        return cases().stream()
                .map(each -> DynamicTest.dynamicTest(each.text, () -> {
                    int width = each.rows.split(" ; ")[0].split(" \\| ").length;
                    Queries.Answer answer = each.text.startsWith(VIEW)
                            ? Views.queries(table, "spark", each.sql(), Collections.nCopies(width, "string"))
                                    .run("SELECT * FROM v")
                            : Queries.on(table).run(each.sql());
                    assertThat(canonical(answer.rows().stream().map(row -> print(row, answer.type()))))
                            .isEqualTo(each.rows);
                }));
    }

    @Test
    @EnabledIfSystemProperty(named = "spark.home", matches = ".+")
    void sparkGivesTheRowsThatAreWrittenDown(@TempDir Path folder) throws IOException, InterruptedException {
        Path script = Files.writeString(
                folder.resolve("cases.sql"),
                cases().stream()
                        .map(each -> each.sql() + "; SELECT 'end of rows';")
                        .collect(Collectors.joining("\n", TABLE, "")));
        ProcessBuilder spark = new ProcessBuilder(
                "bash",
                System.getProperty("spark.home") + "/bin/spark-sql",
                "--master",
                "local[1]",
                "-S",
                "-f",
                script.toString(),
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.sql.session.timeZone=UTC");
        spark.environment()
                .putAll(Map.of("SPARK_HOME", System.getProperty("spark.home"), "SPARK_LOCAL_IP", "127.0.0.1"));
        Process process = spark.directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(process.waitFor()).isZero();
        assertThat(Stream.of(output.split("end of rows\n")).map(rows -> canonical(rows.lines())))
                .containsExactlyElementsOf(cases().stream().map(Case::rows).toList());
    }

    private static String print(List<Object> row, Types.StructType type) {
        return IntStream.range(0, row.size())
                .mapToObj(column -> switch (row.get(column)) {
                    case Integer days
                    when type.fields().get(column).type().typeId() == Type.TypeID.DATE ->
                        DateTimeUtil.daysToIsoDate(days);
                    case Long micros
                    when type.fields().get(column).type().typeId() == Type.TypeID.TIMESTAMP ->
                        DateTimeUtil.microsToIsoTimestamp(micros).replace('T', ' ');
                    case Map<?, ?> map -> map.toString().replace('=', ':');
                    case null, default -> String.valueOf(row.get(column));
                })
                .collect(Collectors.joining("\t"));
    }

    /** Without the quotes, spaces and digits in which two ways to print one value differ. */
    private static String canonical(Stream<String> rows) {
        return rows.map(row -> Pattern.compile("(?<![:\\d])\\d+\\.\\d+")
                        .matcher(row.replace("\"", "").replace(", ", ",").replace("null", "NULL"))
                        .replaceAll(number -> new BigDecimal(number.group())
                                .setScale(8, RoundingMode.HALF_UP)
                                .stripTrailingZeros()
                                .toPlainString())
                        .replace("\t", " | "))
                .sorted()
                .collect(Collectors.joining(" ; "));
    }
}
