package org.apache.nifi.processors.iceberg.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.JarURLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.split.PinnedTable;
import org.apache.nifi.processors.iceberg.testing.DuckDb;
import org.apache.nifi.processors.iceberg.testing.Queries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * SQLite's public sqllogictest suite, as for PostgreSQL. DuckDB runs its statements, and each table is copied from there into
 * Iceberg. It takes every {@code slt.files}-th file, and of that every {@code slt.queries}-th query.
 */
class SqlLogicTest {
    private static final Pattern HASHED = Pattern.compile("\\d+ values hashing to \\w+");

    private final Map<String, PinnedTable> copies = new HashMap<>();
    private final List<String> wrong = new ArrayList<>();
    private final Map<String, Integer> refusals = new TreeMap<>();
    private Warehouse warehouse;
    private DuckDb duck;
    private int tables;
    private int seen;
    private int right;
    private int asInDuckDb;

    @Test
    void noAnswerIsWrong(@TempDir Path folder) throws IOException, SQLException {
        warehouse = new Warehouse(folder);
        JarURLConnection suite =
                (JarURLConnection) getClass().getResource("/test/select1.test").openConnection();
        suite.setUseCaches(false);
        try (JarFile jar = suite.getJarFile()) {
            List<JarEntry> files = jar.stream()
                    .filter(entry -> entry.getName().endsWith(".test"))
                    .sorted(Comparator.comparing(JarEntry::getName))
                    .toList()
                    .reversed();
            for (int index = 0; index < files.size(); index += Integer.getInteger("slt.files", 101)) {
                run(
                        files.get(index).getName(),
                        new String(jar.getInputStream(files.get(index)).readAllBytes(), StandardCharsets.UTF_8));
            }
        }
        int refused = refusals.values().stream().mapToInt(Integer::intValue).sum();
        System.out.printf(
                "%d right, %d as in DuckDB, %d wrong, %d refused: %s%n",
                right, asInDuckDb, wrong.size(), refused, refusals);

        assertThat(wrong).isEmpty();
        assertThat(refused + asInDuckDb).isLessThan(right / 50);
    }

    private void run(String file, String text) throws SQLException {
        try (DuckDb fresh = new DuckDb()) {
            duck = fresh;
            for (String block : text.split("\\R{2,}")) {
                List<String> all =
                        block.lines().filter(line -> !line.startsWith("#")).toList();
                List<String> lines = all.stream()
                        .dropWhile(line -> line.matches("(skipif|onlyif) .*"))
                        .toList();
                if (lines.isEmpty()
                        || all.stream().anyMatch(line -> line.matches("skipif postgresql.*|onlyif (?!postgresql).*"))) {
                    continue;
                }
                String head = lines.getFirst();
                String sql = lines.stream()
                        .skip(1)
                        .takeWhile(line -> !line.equals("----"))
                        .collect(Collectors.joining("\n"));
                if (head.startsWith("halt") || (head.startsWith("statement ok") && !execute(sql))) {
                    return;
                }
                if (head.startsWith("query") && seen++ % Integer.getInteger("slt.queries", 101) == 0) {
                    check(
                            file,
                            sql,
                            head.split(" "),
                            lines.stream()
                                    .dropWhile(line -> !line.equals("----"))
                                    .skip(1)
                                    .toList());
                }
            }
        }
    }

    /** False if the rest of the file depends on what only SQLite can do. */
    private boolean execute(String statement) {
        copies.clear();
        if (statement.matches("(?is)\\s*(CREATE|DROP) (UNIQUE )?INDEX.*")) {
            return true;
        }
        return catchThrowable(() -> duck.execute(
                        statement.replaceAll("\\b(FLOAT|REAL)\\b", "DOUBLE").replace(" PRIMARY KEY", "")))
                == null;
    }

    private PinnedTable copy(String name) {
        List<List<Object>> columns = duck.rows("DESCRIBE " + name);
        Table table = warehouse.create(
                "t" + tables++,
                new Schema(IntStream.range(0, columns.size())
                        .mapToObj(index -> Types.NestedField.optional(
                                index + 1,
                                columns.get(index).get(0).toString(),
                                Types.fromTypeName(Map.of(
                                                "INTEGER", "int", "BIGINT", "long", "DOUBLE", "double", "VARCHAR",
                                                "string")
                                        .get(columns.get(index).get(1).toString()))))
                        .toList()));
        TableWriter writer = new TableWriter(table);
        writer.append(duck.rows("SELECT * FROM " + name).stream()
                .map(row -> writer.row(row.toArray()))
                .toList());
        return PinnedTable.current(table);
    }

    /** @param head the word query, a letter for each column's type, and how to sort */
    private void check(String file, String sql, String[] head, List<String> expected) {
        List<List<Object>> answer;
        try {
            answer = new Queries(name -> copies.computeIfAbsent(name.getLast(), this::copy))
                    .onThreads(1)
                    .run(sql)
                    .rows();
        } catch (IcebergReadException refusal) {
            refusals.merge(
                    StringUtils.left(refusal.getMessage().replaceAll("^SQL error[^:]*: |'.*'|\\d+", ""), 60),
                    1,
                    Integer::sum);
            return;
        }
        Stream<List<String>> rows = answer.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(column -> print(row.get(column), head[1].charAt(column)))
                        .toList());
        String order = head.length > 2 ? head[2] : "nosort";
        Stream<String> unsorted = (order.equals("rowsort")
                        ? rows.sorted(Comparator.comparing(row -> String.join("\n", row)))
                        : rows)
                .flatMap(List::stream);
        List<String> values = (order.equals("valuesort") ? unsorted.sorted() : unsorted).toList();
        List<String> ours = expected.size() == 1
                        && HASHED.matcher(expected.getFirst()).matches()
                ? List.of(values.size() + " values hashing to "
                        + DigestUtils.md5Hex(
                                values.stream().map(value -> value + "\n").collect(Collectors.joining())))
                : values;
        if (ours.equals(expected)) {
            right++;
        } else if (DuckDb.same(answer, duck.rows(sql), false)) {
            // SQLite types each value by itself, so that COALESCE(1, 0.5) is an integer there.
            asInDuckDb++;
        } else {
            wrong.add("%s: %s gave %s, not %s".formatted(file, sql, ours, expected));
        }
    }

    private static String print(Object value, char type) {
        return switch (value) {
            case null -> "NULL";
            case Boolean truth -> truth ? "1" : "0";
            case Number number when type == 'I' -> Long.toString(number.longValue());
            case Number number when type == 'R' -> String.format(Locale.ROOT, "%.3f", number.doubleValue());
            case String text when type == 'I' -> "0";
            default -> StringUtils.defaultIfEmpty(value.toString(), "(empty)");
        };
    }
}
